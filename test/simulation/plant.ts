// Preloaded. Puts the bug that PLANT describes into the engine as it is loaded, to show that the simulation can fail.
if (process.env.PLANT) {
  const { file, right, wrong } = JSON.parse(process.env.PLANT);
  Bun.plugin({
    name: "planted bug",
    setup(build) {
      build.onLoad({ filter: new RegExp(`${RegExp.escape(file)}$`) }, async ({ path }) => {
        const source = await Bun.file(path).text();
        if (!source.includes(right)) throw new Error(`${file} no longer holds "${right}"`);
        return { loader: "ts", contents: source.replace(right, wrong) };
      });
    },
  });
}

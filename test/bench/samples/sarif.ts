// A project of 2,500 files, and a scanner's report of 25,000 findings in them.
export const FILES = 2500;
export const IN_A_FILE = 10;
const RULES = 100;

export const PATHS = Array.from({ length: FILES }, (_, index) => `src/part${index % 250}/file${index}.js`);

export function source(path, isChanged) {
  const line = (_, index) => `const value${index} = compute("${path}", ${isChanged && index === 49 ? "-1" : index});\n`;
  return Array.from({ length: 10 * IN_A_FILE }, line).join("");
}

/** As ruff writes it: indented, with absolute addresses, long help and no fingerprints. A third have a fix, and a tenth a flow. */
export function report(root) {
  const region = (line) => ({ startLine: line, startColumn: 1, endLine: line, endColumn: 6 });
  const results = PATHS.flatMap((path, file) => {
    const artifactLocation = { uri: `file://${root}/${path}` };
    const place = (line) => ({ physicalLocation: { artifactLocation, region: region(line) } });
    return Array.from({ length: IN_A_FILE }, (_, index) => {
      const line = 10 * index + 10;
      const replacements = [{ deletedRegion: region(line), insertedContent: { text: "let" } }];
      const steps = [3, 2, 1, 0].map((back) => ({
        location: { ...place(line - back), message: { text: "passed on" } },
      }));
      return {
        ruleId: `R${(file + index) % RULES}`,
        level: ["error", "warning", "note"][(file + index) % 3],
        message: { text: `The value of \`value${line - 1}\` is computed here, and is never used afterwards.` },
        locations: [place(line)],
        fixes: index % 3 === 1 ? [{ artifactChanges: [{ artifactLocation, replacements }] }] : undefined,
        codeFlows: index === 4 ? [{ threadFlows: [{ locations: steps }] }] : undefined,
      };
    });
  });
  const help = {
    markdown: "## Why\n\nIt costs time, and `misleads` a reader.\n\n```js\nconst a = 1;\n```\n\n".repeat(15),
  };
  const rules = Array.from({ length: RULES }, (_, index) => ({ id: `R${index}`, help }));
  return JSON.stringify({ version: "2.1.0", runs: [{ tool: { driver: { name: "lint", rules } }, results }] }, null, 2);
}

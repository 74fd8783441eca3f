// The two sides of a pull request of 1,000 files.
const FILES = 1000;

/** 200 lines in each, of which the later version changes five, in five hunks. */
export function sources(version) {
  const line = (file, number) => {
    const factor = number % 40 === 20 ? version : 1;
    return `export const total${number} = (items) => items.reduce((sum, item) => sum + item.price * ${factor}, ${file});\n`;
  };
  const text = (file) => Array.from({ length: 200 }, (_, number) => line(file, number)).join("");
  return Object.fromEntries(
    Array.from({ length: FILES }, (_, file) => [`src/part-${file % 40}/${file}.js`, text(file)]),
  );
}

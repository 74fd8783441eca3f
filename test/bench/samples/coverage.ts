// A million measured lines in 5,000 files, in each format.
export const FILES = 5000;
export const LINES = 200;

export const PATHS = Array.from({ length: FILES }, (_, index) => `src/part${index % 250}/file${index}.x`);

/** Blocks of one to eight lines, with gaps between. A fifth have not run, and one in three starts with a branch. */
function randomBlocks() {
  const blocks = [];
  for (let first = 1, left = LINES; left > 0; ) {
    const length = Math.min(left, 1 + Math.floor(Math.random() * 8));
    const hits = Math.random() < 0.2 ? 0 : Math.ceil(Math.random() * 500);
    const taken = Math.random() < 1 / 3 ? Math.min(hits, Math.ceil(Math.random() * 2)) : undefined;
    blocks.push({ first, length, hits, taken });
    first += length + Math.floor(Math.random() * 3);
    left -= length;
  }
  return blocks;
}

function eachLine(write) {
  return randomBlocks()
    .flatMap(({ first, length, hits, taken }) => {
      return Array.from({ length }, (_, index) => write(first + index, hits, index === 0 ? taken : undefined));
    })
    .join("");
}

const eachFile = (write) => PATHS.map(write).join("");

export const FORMATS = {
  LCOV() {
    const line = (number, hits, taken) => {
      const branches = taken === undefined ? [] : [0, 1].map((way) => `BRDA:${number},0,${way},${+(way < taken)}\n`);
      return `DA:${number},${hits}\n${branches.join("")}`;
    };
    return eachFile((path) => `SF:/ci/work/${path}\n${eachLine(line)}end_of_record\n`);
  },
  Cobertura() {
    const line = (number, hits, taken) => {
      const branches = taken === undefined ? "" : ` branch="true" condition-coverage="${50 * taken}% (${taken}/2)"`;
      return `<line number="${number}" hits="${hits}"${branches}/>\n`;
    };
    const classes = eachFile((path) => `<class filename="${path}"><lines>${eachLine(line)}</lines></class>`);
    return `<coverage><sources><source>/ci/work</source></sources>${classes}</coverage>`;
  },
  JaCoCo() {
    const line = (number, hits, taken) => {
      const branches = taken === undefined ? 'mb="0" cb="0"' : `mb="${2 - taken}" cb="${taken}"`;
      return `<line nr="${number}" mi="${hits ? 0 : 4}" ci="${hits ? 4 : 0}" ${branches}/>`;
    };
    const packages = eachFile((path) => {
      const [, folder, name] = path.split("/");
      return `<package name="${folder}"><sourcefile name="${name}">${eachLine(line)}</sourcefile></package>`;
    });
    return `<report>${packages}</report>`;
  },
  Go() {
    const rows = eachFile((path) => {
      const row = ({ first, length, hits }) =>
        `x.com/app/${path}:${first}.2,${first + length - 1}.9 ${length} ${hits}\n`;
      return randomBlocks().map(row).join("");
    });
    return `mode: count\n${rows}`;
  },
};

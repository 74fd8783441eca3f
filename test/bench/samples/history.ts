// Large repositories, as streams for `git fast-import`.
const COMMITS = 80_000;
export const TAGS = 1000;
const BRANCHES = 50;
const FILES = 100_000;

const data = (text) => `data ${text.length}\n${text}\n`;
const times = (length, make) => Array.from({ length }, (_, index) => make(index)).join("");
const signed = (number) => `Test <test@example.invalid> ${1.6e9 + number * 60} +0000`;

export function file(path, text) {
  return `M 644 inline ${path}\n${data(text)}`;
}

export function commit(number) {
  return `commit refs/heads/main\nmark :${number + 1}\ncommitter ${signed(number)}\n${data(`Change ${number}`)}`;
}

/** 400 files of 60 lines in 20 folders. A commit changes one line, and none touches the licence after the first. */
export function longHistory() {
  const files = Array.from({ length: 400 }, () => Array.from({ length: 60 }, (_, line) => `let v${line} = 0;\n`));
  const change = (index) => {
    const lines = files[index % 400];
    const line = Math.floor(index / 400) % 60;
    lines[line] = `let v${line} = ${index};\n`;
    return commit(index + 1) + file(`src/${index % 20}/${index % 400}.ts`, lines.join(""));
  };
  const tag = (index) => {
    const number = ((index + 1) * COMMITS) / TAGS;
    return `tag v${index + 1}\nfrom :${number + 1}\ntagger ${signed(number)}\n${data(`Version ${index + 1}`)}`;
  };
  const branch = (index) => `reset refs/heads/topic-${index}\nfrom :${COMMITS - 10 * index}\n`;
  const first = commit(0) + file("LICENSE", "Unchanged terms\n") + file("README.md", "# Long\n\nRead *this* first.\n");
  return first + times(COMMITS, change) + times(TAGS, tag) + times(BRANCHES, branch);
}

/** One commit of 100,000 files of 40 lines. */
export function wideTree() {
  const source = (number) => times(40, (line) => `export const value${number}_${line} = compute(${line});\n`);
  return commit(0) + times(FILES, (number) => file(`lib/part${number % 300}/file${number}.ts`, source(number)));
}

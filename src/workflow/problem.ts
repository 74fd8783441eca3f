export const MOST_PROBLEMS = 100;

/** Where a value sits in a document: `["jobs", "build", "steps", 0]`. */
export type Path = readonly (string | number)[];

/** What a rule found, before it is given a line and column. */
export type Fault = {
  rule: string;
  path: Path;
  message: string;
  fix: string;
  /** Point at the mapping key rather than its value. */
  atKey?: boolean;
  /** Point at this text inside the value. */
  atText?: string;
};

export type Problem = {
  rule: string;
  line: number;
  column: number;
  length: number;
  message: string;
  fix: string;
  /** The line of the file that the problem is on. */
  excerpt: string;
};

export function formatProblem(file: string, problem: Problem): string {
  const { line, column, length, excerpt } = problem;
  const gutter = " ".repeat(String(line).length);
  const marker = "^".repeat(Math.max(1, Math.min(length, excerpt.length - column + 1)));
  return [
    `${file}:${line}:${column}: ${problem.message} [${problem.rule}]`,
    `${line} | ${excerpt}`,
    `${gutter} | ${" ".repeat(Math.min(column - 1, excerpt.length))}${marker}`,
    problem.fix,
  ].join("\n");
}

/** Whether the path starts with the dotted pattern, in which `*` stands for any one key or index. */
export function isUnder(path: Path, pattern: string): boolean {
  const parts = pattern.split(".");
  return parts.length <= path.length && parts.every((part, index) => part === "*" || part === path[index]);
}

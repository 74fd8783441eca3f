// `reuse.paths`. The server's key and the runner's workspace must be of the same files, so git chooses them for both.

export const MOST_REUSE_PATHS = 100;
const LONGEST_PATH = 1024;

/** Leaving these out would turn the repository's own hooks off. */
const ALWAYS_THERE = [".reviewos/hooks"];

/** Git reads these for a checkout, whether or not they are in the workspace. */
const READ_BY_GIT = ["**/.gitattributes", ".gitmodules", ".lfsconfig"];

export function whyNotReusePath(written: string): string | undefined {
  const path = written.replace(/^!/, "");
  if (path.length > LONGEST_PATH) return `is over ${LONGEST_PATH} characters`;
  if (!path || /[\\\p{Cc}]|^\s|\s$/u.test(path)) return "is empty, or has a backslash or stray white space";
  if (/^[/~]/.test(path) || path.split("/").includes("..")) return "leaves the checkout";
  return /\/\.?\/|\/\.$/.test(path) ? 'has a part that is empty or "."' : undefined;
}

/** A path stands for what is under it too, and an exclusion wins wherever it stands. */
function globsOf(paths: string[]): { included: string[]; excluded: string[] } {
  const withContents = (path: string): string[] => {
    const plain = path.replace(/^\.(\/|$)|\/$/g, "") || "**";
    return [plain, `${plain}/**`];
  };
  return {
    included: paths.filter((path) => !path.startsWith("!")).flatMap(withContents),
    excluded: paths.filter((path) => path.startsWith("!")).flatMap((path) => withContents(path.slice(1))),
  };
}

/** Lists of pathspecs, which between them match every file that can reach the workspace or shape it. */
export function reusePathspecs(paths: string[]): string[][] {
  const { included, excluded } = globsOf(paths);
  const asGlob = (glob: string): string => `:(glob)${glob}`;
  return [
    [...included.map(asGlob), ...excluded.map((glob) => `:(glob,exclude)${glob}`)],
    [...ALWAYS_THERE, ...READ_BY_GIT].map(asGlob),
  ];
}

/** For a sparse checkout that is not in cone mode. */
export function sparsePatterns(paths: string[]): string[] {
  const { included, excluded } = globsOf(paths);
  return [
    ...included.map((glob) => `/${glob}`),
    ...excluded.map((glob) => `!/${glob}`),
    ...globsOf(ALWAYS_THERE).included.map((glob) => `/${glob}`),
  ];
}

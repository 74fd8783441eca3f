import { isInDependency, type KnownPaths } from "../forge/reported-paths.ts";
import type { TestCase } from "./formats/cases.ts";

/** `path:12`, `path(12)`, Python's `"path", line 12` and .NET's `path:line 12`. */
const FRAME = /(?<![\w./\\@-])([\w./\\@-]{1,300}\.\w{1,8})(?::line |", line |:|\()(\d{1,9})/g;

export type SourceLine = { path: string; line: number };

/** Where a failure happened: in the test's own file if the stack passes through it. */
export function locateFailure(
  known: KnownPaths,
  { stack = "", message = "", line }: TestCase,
  file: string | undefined,
): SourceLine | undefined {
  const frames = [...`${stack}\n${message}`.matchAll(FRAME)].flatMap(([, reported = "", number]) => {
    const path = isInDependency(reported) ? undefined : known.find(reported);
    return path ? { path, line: Number(number) } : [];
  });
  const declared = file && line ? { path: file, line } : undefined;
  return frames.find(({ path }) => path === file) ?? declared ?? frames[0];
}

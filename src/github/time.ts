/** In whole seconds, which is all that some clients' parsers take. It is given milliseconds, or a time as text. */
export function githubTime(time: number | string): string;
export function githubTime(time: number | string | null): string | null;
export function githubTime(time: number | string | null): string | null {
  return time === null ? null : new Date(time).toISOString().replace(/\.\d+Z$/, "Z");
}

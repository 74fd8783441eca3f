// What the report is made from, and what it is made of.

/** `isPartial` is for a folder that has a repository's workflows and none of its other files. */
export type Files = { workflows: string[]; read: (path: string) => Promise<string | undefined>; isPartial?: boolean };

export const TOPICS = [
  "error",
  "unsupported",
  "action",
  "api",
  "permission",
  "service",
  "label",
  "program",
  "secret",
  "name",
  "unknown",
  "difference",
] as const;
export type Topic = (typeof TOPICS)[number];

/** `place` is `path:line`. `example` is a file that the fix speaks of. */
export type Concern = { topic: Topic; message: string; fix: string; place?: string; example?: string };

export function unknown(message: string, fix: string): Concern {
  return { topic: "unknown", message, fix };
}

export function isToDo({ topic }: { topic: Topic }): boolean {
  return topic !== "difference" && topic !== "unknown";
}

// Objects of any type, many in one run of git.
import type { Person } from "./commits.ts";
import { git } from "./spawn.ts";

export type GitObject = { sha: string; type: "commit" | "tree" | "blob" | "tag"; size: number };

/** By the revision, such as an id or `id:path`. It has no line break, and starts with no name that a user chose. */
export async function describeObjects(directory: string, revisions: string[]): Promise<Map<string, GitObject>> {
  const objects = new Map<string, GitObject>();
  if (revisions.length === 0) return objects;
  const format = "--batch-check=found %(objectname) %(objecttype) %(objectsize)";
  const lines = (await git(directory, ["cat-file", format], { input: `${revisions.join("\n")}\n` })).split("\n");
  for (const [index, revision] of revisions.entries()) {
    const [, sha, type, size] = /^found (\w+) (\w+) (\d+)$/.exec(lines[index] ?? "") ?? [];
    if (sha) objects.set(revision, { sha, type: type as GitObject["type"], size: Number(size) });
  }
  return objects;
}

export type AnnotatedTag = { name: string; target: string; message: string; tagger: Person | null };

/** From the text of a tag object. */
export function parseTag(text: string): AnnotatedTag {
  const [header = "", message = ""] = text.split(/\n\n(.*)/s);
  const line = (key: string): string => new RegExp(`^${key} (.*)$`, "m").exec(header)?.[1] ?? "";
  const [, name = "", email = "", seconds] = /^([^<]*) <([^>]*)> (\d{1,12}) /.exec(line("tagger")) ?? [];
  const tagger = seconds ? { name, email, date: new Date(Number(seconds) * 1000).toISOString() } : null;
  return { name: line("tag"), target: line("object"), message, tagger };
}

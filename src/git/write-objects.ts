// Making trees and tags in a bare repository. Nothing here moves a ref.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isoTime, SECOND } from "../common/time.ts";
import type { Person } from "./commits.ts";
import { NO_COMMIT } from "./refs.ts";
import { git, tryGit } from "./spawn.ts";
import { requireListable } from "./tree-limits.ts";
import { DURABLE } from "./update-refs.ts";

/** Without content, the file is removed. */
export type FileChange = { path: string; mode: string; content?: Uint8Array };

/** The tree of `base` with one file changed. Undefined if git will not have a file at that path. */
export async function writeTreeWith(directory: string, base: string, change: FileChange): Promise<string | undefined> {
  const { path, mode, content } = change;
  await requireListable(directory, base);
  const blob = content && (await git(directory, ["hash-object", "-w", "--stdin"], { input: content, config: DURABLE }));
  const folder = await mkdtemp(join(tmpdir(), "reviewos-index-"));
  const options = { env: { GIT_INDEX_FILE: join(folder, "index") }, config: DURABLE };
  try {
    await git(directory, ["read-tree", "--end-of-options", base], options);
    const update = blob ? ["--add", "--cacheinfo", mode, blob.trim(), path] : ["-z", "--index-info"];
    const input = blob ? "" : `0 ${NO_COMMIT}\t${path}\0`;
    const { status } = await tryGit(directory, ["update-index", ...update], { ...options, input });
    return status === 0 ? (await git(directory, ["write-tree"], options)).trim() : undefined;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export type TagObject = { tag: string; object: string; type: string; message: string; tagger: Person };

export async function writeTag(directory: string, details: TagObject): Promise<string> {
  const { tag, object, type, message } = details;
  const { name, email, date } = details.tagger;
  const tagger = `${name} <${email}> ${Math.floor(Date.parse(date) / 1000)} +0000`;
  const input = `object ${object}\ntype ${type}\ntag ${tag}\ntagger ${tagger}\n\n${message.replaceAll("\0", "")}\n`;
  return (await git(directory, ["mktag"], { input, config: DURABLE })).trim();
}

export async function readTag(directory: string, sha: string): Promise<TagObject | undefined> {
  const { stdout } = await tryGit(directory, ["cat-file", "tag", sha]);
  const [, object = "", type = "", tag, message = ""] =
    /^object (\w+)\ntype (\w+)\ntag ([^\n]+)\n.*?(?:\n\n(.*))?$/s.exec(stdout.toString()) ?? [];
  const [, name = "", email = "", seconds = "0"] = /^tagger (.*) <(.*)> (\d{1,11}) /m.exec(stdout.toString()) ?? [];
  const tagger = { name, email, date: isoTime(Number(seconds) * SECOND) };
  return tag ? { tag, object, type, message: message.trimEnd(), tagger } : undefined;
}

/** `commit`, `tag`, `tree` or `blob`, or nothing if there is no such object. */
export async function typeOfObject(directory: string, sha: string): Promise<string | undefined> {
  const { status, stdout } = await tryGit(directory, ["cat-file", "-t", sha]);
  return status === 0 ? stdout.toString().trim() : undefined;
}

/** By id, with one process. */
export async function typesOfObjects(directory: string, shas: string[]): Promise<Map<string, string>> {
  if (shas.length === 0) return new Map();
  const format = "--batch-check=%(objectname) %(objecttype)";
  const listing = await git(directory, ["cat-file", format], { input: `${shas.join("\n")}\n` });
  return new Map(
    listing
      .trim()
      .split("\n")
      .map((line) => line.split(" ") as [string, string]),
  );
}

/**
 * The tree of `base` with all of the changes, in a few runs of git however many they are. Git leaves out a path that it
 * will not have, and a file takes the place of a folder, so the caller checks the result.
 */
export async function writeTreeWithAll(directory: string, base: string, changes: FileChange[]): Promise<string> {
  await requireListable(directory, base);
  const folder = await mkdtemp(join(tmpdir(), "reviewos-index-"));
  const options = { env: { GIT_INDEX_FILE: join(folder, "index") }, config: DURABLE };
  try {
    const written = changes.filter(({ content }) => content);
    const files = written.map((_, index) => join(folder, String(index)));
    await Promise.all(written.map(({ content = "" }, index) => Bun.write(files[index] as string, content)));
    const hashing = { ...options, input: files.map((file) => `${file}\n`).join("") };
    const blobs = (await git(directory, ["hash-object", "-w", "--no-filters", "--stdin-paths"], hashing)).split("\n");
    const entries = [
      ...changes.filter(({ content }) => !content).map(({ path }) => `0 ${NO_COMMIT}\t${path}\0`),
      ...written.map(({ mode, path }, index) => `${mode} ${blobs[index]}\t${path}\0`),
    ];
    await git(directory, ["read-tree", "--end-of-options", base], options);
    await git(directory, ["update-index", "-z", "--index-info"], { ...options, input: entries.join("") });
    return (await git(directory, ["write-tree"], options)).trim();
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

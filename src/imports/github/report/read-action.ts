// Reads what an action does from its files. The server does it for a remote action, and the command for a local one.

import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { MIB } from "../../../common/sizes.ts";
import { LARGEST_FILE_BYTES } from "../../../workflow/document.ts";
import { parseAction } from "../../../workflow/parse.ts";
import type { Files } from "./concerns.ts";
import { callsInCode } from "./javascript.ts";
import type { Reading } from "./needs.ts";

const MOST_MODULES = 40;
const MOST_BYTES = 32 * MIB;
const MOST_CALLS = 200;

const IMPORT = /(?:\bfrom\s*|\b(?:require|import)\(\s*|\bimport\s*)["']([\w@./:-]{1,200})["']/g;
const PUSH = /\[\s*["']push["']\s*[,\]]|["'`]git push\b/;
// These call the API only when the code that was read says so.
const UNDERSTOOD = /^(@actions\/|@octokit\/|octokit$)/;
const LARGEST_UNBUNDLED_BYTES = 100_000;

/** Undefined if there is no action.yml. */
export async function readAction(read: Files["read"], folder: string): Promise<Reading | undefined> {
  const inFolder = (name: string): string => posix.join(".", folder, name);
  const manifest = (await read(inFolder("action.yml"))) ?? (await read(inFolder("action.yaml")));
  if (manifest === undefined || manifest.length > LARGEST_FILE_BYTES) return undefined;
  const runs = parseAction(manifest).definition?.runs;
  if (!runs || !("main" in runs)) return { manifest };
  const entries = [runs.pre, runs.main, runs.post].flatMap((name) => (name ? inFolder(name) : []));
  return { manifest, code: await readCode(read, entries) };
}

/** Undefined if the code is not there, or is past a limit. */
async function readCode(read: Files["read"], entries: string[]): Promise<Reading["code"]> {
  const routes = new Set<string>();
  const queries = new Set<string>();
  const paths = new Set(entries);
  const required = new Set<string>();
  let bytes = 0;
  let pushes = false;
  let isPartlyRead = false;
  for (const path of paths.values().take(MOST_MODULES)) {
    const code = (await read(path)) ?? (await read(`${path}.js`)) ?? (await read(`${path}/index.js`));
    // A file that is too large to be read may come as blanks.
    if (!code?.trim()) {
      if (entries.includes(path)) return undefined;
      isPartlyRead ||= required.has(path);
      continue;
    }
    bytes += code.length;
    if (bytes > MOST_BYTES) return undefined;
    for (const need of callsInCode(code)) {
      if (need.kind === "rest") routes.add(need.route);
      if (need.kind === "graphql") queries.add(need.query);
    }
    if (routes.size + queries.size > MOST_CALLS) return undefined;
    pushes ||= PUSH.test(code);
    const folder = posix.dirname(path);
    const isBundle = code.length > LARGEST_UNBUNDLED_BYTES;
    for (const [, name = ""] of code.matchAll(IMPORT)) {
      const path = posix.join(folder, name);
      // A bundle's comments name the files that it was made from, which are not there.
      if (name.startsWith(".") && (!isBundle || /\.[cm]?js$/.test(name))) paths.add(path);
      if (isBundle) continue;
      if (name.startsWith(".")) required.add(path);
      else isPartlyRead ||= !isBuiltin(name) && !UNDERSTOOD.test(name);
    }
  }
  return {
    routes: [...routes].sort(),
    queries: [...queries],
    pushes,
    isPartlyRead: isPartlyRead || paths.size > MOST_MODULES,
  };
}

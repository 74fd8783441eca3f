import { closeSync, openSync, readSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import type { Job } from "./job/job.ts";
import { listJobFolder, realJobPath, statJobPath, tryToHold } from "./job/job-files.ts";

const FOLLOW_LINKS = "--follow-symbolic-links";
const READ_BYTES = 1024 * 1024;

type Rule = { excludes: boolean; root: string; globs: Bun.Glob[] };

/** GitHub's digest: the SHA-256 of the matched files' SHA-256s, in the order in which a sorted walk meets them. */
export function hashFiles(job: Job, parameters: string[]): string {
  const { workspace } = job.folders;
  const followLinks = parameters[0] === FOLLOW_LINKS;
  const patterns = parameters.slice(followLinks ? 1 : 0).flatMap((text) => text.split("\n").map((line) => line.trim()));
  const rules = patterns.filter((line) => line && !line.startsWith("#")).map((line) => toRule(workspace, line));

  const total = new Bun.CryptoHasher("sha256");
  const seen = new Set<string>();
  for (const root of searchRoots(rules)) {
    for (const path of walk(job, root, followLinks, [])) {
      const rule = rules.findLast(({ globs }) => globs.some((glob) => glob.match(path)));
      if (!rule || rule.excludes || seen.has(path)) continue;
      using file = tryToHold(job, join(workspace, path));
      if (!file) continue;
      seen.add(path);
      total.update(digestOf(file.path));
    }
  }
  return seen.size > 0 ? total.digest("hex") : "";
}

function toRule(workspace: string, line: string): Rule {
  const written = line.replace(/^!+\s*/, "");
  const pattern = relative(workspace, resolve(workspace, written));
  const segments = pattern.split("/");
  const firstWild = segments.findIndex((segment) => /[*?[\\]/.test(segment));
  // Braces are plain characters here. A folder that matches brings everything under it.
  const plain = pattern.replace(/[{}!]/g, "\\$&");
  const globs = [...(written.endsWith("/") ? [] : [plain]), plain ? `${plain}/**` : "**"].map(
    (glob) => new Bun.Glob(glob),
  );
  const excludes = (/^!*/.exec(line)?.[0].length ?? 0) % 2 === 1;
  return { excludes, root: (firstWild < 0 ? segments : segments.slice(0, firstWild)).join("/"), globs };
}

/** Where to start walking, in the order the patterns were written, leaving out what lies under another start. */
function searchRoots(rules: Rule[]): string[] {
  const roots = rules.filter(({ excludes, root }) => !excludes && root.split("/")[0] !== "..").map(({ root }) => root);
  const isUnder = (root: string, other: string): boolean =>
    root !== other && (other === "" || root.startsWith(`${other}/`));
  return [...new Set(roots)].filter((root) => !roots.some((other) => isUnder(root, other)));
}

/** Yields the files at or under `path`. `ancestors` are the real paths of the folders that the walk is inside. */
function* walk(job: Job, path: string, followLinks: boolean, ancestors: string[]): Generator<string> {
  const absolute = join(job.folders.workspace, path);
  const stats = statJobPath(job, absolute);
  if (stats?.isFile()) yield path;
  if (!stats?.isDirectory()) return;

  const real = realJobPath(job, absolute);
  const isLink = ancestors.length > 0 && real !== join(ancestors.at(-1) ?? "", basename(path));
  if ((isLink && !followLinks) || ancestors.includes(real)) return;
  const entries = listJobFolder(job, real).sort((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)));
  for (const entry of entries) {
    if (entry.isFile()) yield join(path, entry.name);
    else yield* walk(job, join(path, entry.name), followLinks, [...ancestors, real]);
  }
}

function digestOf(file: string): Buffer {
  const hasher = new Bun.CryptoHasher("sha256");
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  const descriptor = openSync(file, "r");
  try {
    for (let length = readSync(descriptor, buffer); length > 0; length = readSync(descriptor, buffer)) {
      hasher.update(buffer.subarray(0, length));
    }
  } finally {
    closeSync(descriptor);
  }
  return hasher.digest();
}

// `artifact-paths`: files that are kept whether the job passed or failed. Nothing here can fail the job.

import { extname, join, normalize } from "node:path";
import { messageOf } from "../../src/common/refusal.ts";
import { HOUR } from "../../src/common/time.ts";
import { quote } from "../../src/common/words.ts";
import { ServerRefusal } from "../client.ts";
import type { Job } from "./job.ts";
import { holdJobPath, realJobPath, statJobPath } from "./job-files.ts";
import type { StepLog } from "./step-log.ts";

const MOST_FILES = 200;
/** What a file system allows, since the artifact is downloaded under its name. */
const LONGEST_NAME_BYTES = 255;
const CHARACTERS_OF_A_LONG_NAME = 50;

export async function keepArtifacts(job: Job, globs: string[], log: StepLog): Promise<void> {
  log.start();
  const paths = new Set(globs.flatMap((glob) => matchesOf(job, glob, log)).map(normalize));
  const taken = new Set<string>();
  if (paths.size > MOST_FILES) log.write(`More than ${MOST_FILES} files match. Only that many are kept.`, "warning");
  for (const path of [...paths].slice(0, MOST_FILES)) {
    try {
      log.write(`Kept ${path} as ${await keep(job, path, taken)}`);
    } catch (error) {
      log.write(`${path} is not kept: ${messageOf(error)}`, "warning");
    }
  }
  log.finish("succeeded");
}

function matchesOf(job: Job, glob: string, log: StepLog): string[] {
  const { workspace } = job.folders;
  try {
    using held = holdJobPath(job, workspace);
    const entries = new Bun.Glob(glob).scanSync({ cwd: held.path, dot: true, onlyFiles: false });
    // Even the name of a file that a link leads to could be something that an isolated job is not to know.
    const isFile = (path: string): boolean => statJobPath(job, join(workspace, path))?.isFile() === true;
    // The checkout's own settings can hold the job's token.
    const paths = Iterator.from(entries).filter((path) => !path.split("/").includes(".git") && isFile(path));
    const found = paths
      .take(MOST_FILES + 1)
      .toArray()
      .sort();
    if (found.length === 0) log.write(`No file matches ${quote(glob)}.`);
    return found;
  } catch (error) {
    log.write(`${quote(glob)} could not be searched for: ${messageOf(error)}`, "warning");
    return [];
  }
}

/** Returns the artifact's name. `taken` has those that this job's other files were given. */
async function keep(job: Job, path: string, taken: Set<string>): Promise<string> {
  const { folders, client, stopped, assignment } = job;
  const real = realJobPath(job, join(folders.workspace, path));
  if (!real.startsWith(`${folders.workspace}/`)) throw new Error("it is a link that leaves the checkout.");
  using held = holdJobPath(job, real);

  // Other jobs take names too, as a matrix's legs will, and their own names may be the same.
  const ofJob = `${assignment.name}-${path}`;
  const plain = flatten(path);
  const second = taken.has(plain) ? marked(plain, path) : flatten(ofJob);
  const names = [plain, second, marked(flatten(ofJob), crypto.randomUUID())].filter((name) => !taken.has(name));
  for (const name of names) {
    try {
      const route = `artifacts/upload?${new URLSearchParams({ name })}`;
      await client.call(route, Bun.file(held.path), { signal: stopped, timeout: HOUR });
      taken.add(name);
      return name;
    } catch (error) {
      const isTaken = error instanceof ServerRefusal && error.status === 409;
      if (!isTaken || name === names.at(-1)) throw error;
    }
  }
  throw new Error("no name is free for it.");
}

function flatten(path: string): string {
  const name = path.replace(/[/\\":<>|*?\p{Cc}]/gu, "-");
  return Buffer.byteLength(name) > LONGEST_NAME_BYTES ? marked(name, path) : name;
}

/** Puts a digest of `distinction` before the extension. A name that this makes too long keeps its end. */
function marked(name: string, distinction: string): string {
  const extension = extname(name);
  const digest = Bun.SHA256.hash(distinction, "hex").slice(0, 8);
  const whole = `${name.slice(0, name.length - extension.length)}-${digest}${extension}`;
  if (Buffer.byteLength(whole) <= LONGEST_NAME_BYTES) return whole;
  return `${digest}-${[...name].slice(-CHARACTERS_OF_A_LONG_NAME).join("")}`;
}

// `artifact-paths`: files that are kept whether the job passed or failed. Nothing here can fail the job.

import { join } from "node:path";
import { messageOf } from "../../src/common/refusal.ts";
import { HOUR } from "../../src/common/time.ts";
import { quote } from "../../src/common/words.ts";
import { ServerRefusal } from "../client.ts";
import type { Job } from "./job.ts";
import { holdJobPath, realJobPath, statJobPath } from "./job-files.ts";
import type { StepLog } from "./step-log.ts";

const MOST_FILES = 200;

export async function keepArtifacts(job: Job, globs: string[], log: StepLog): Promise<void> {
  log.start();
  const paths = new Set(globs.flatMap((glob) => matchesOf(job, glob, log)));
  if (paths.size > MOST_FILES) log.write(`More than ${MOST_FILES} files match. Only that many are kept.`, "warning");
  for (const path of [...paths].slice(0, MOST_FILES)) {
    try {
      log.write(`Kept ${path} as ${await keep(job, path)}`);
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

/** Returns the artifact's name. If another job has taken it, as a matrix's legs will, this job's name goes in front. */
async function keep(job: Job, path: string): Promise<string> {
  const { folders, client, stopped, assignment } = job;
  const real = realJobPath(job, join(folders.workspace, path));
  if (!real.startsWith(`${folders.workspace}/`)) throw new Error("it is a link that leaves the checkout.");
  using held = holdJobPath(job, real);

  const upload = async (text: string): Promise<string> => {
    const name = text.replace(/^\.\//, "").replace(/[/\\":<>|*?\p{Cc}]/gu, "-");
    const route = `artifacts/upload?${new URLSearchParams({ name })}`;
    await client.call(route, Bun.file(held.path), { signal: stopped, timeout: HOUR });
    return name;
  };
  return await upload(path).catch((error) => {
    if (error instanceof ServerRefusal && error.status === 409) return upload(`${assignment.name}-${path}`);
    throw error;
  });
}

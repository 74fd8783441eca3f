// Where a job's hooks come from: the machine, its plugins, and its repository.
import { mkdirSync, type Stats, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { lookUp } from "../../src/common/json.ts";
import type { AssignedPlugin } from "../../src/protocol/plugins.ts";
import { JOB_STAGES, type JobStage, SHARED_STAGES } from "../../src/workflow/hooks.ts";
import type { Job } from "../job/job.ts";
import { listJobFolder, readJobFile, statJobPath, writeForJob } from "../job/job-files.ts";
import type { StepLog } from "../job/step-log.ts";
import type { Variables } from "../machine/machine.ts";

const REPOSITORY_FOLDER = ".reviewos/hooks";
const MOST_REPOSITORY_FILES = 100;

/** The earlier stages are over before there is a checkout. */
const REPOSITORY_STAGES = SHARED_STAGES.slice(SHARED_STAGES.indexOf("post-checkout"));

/** `owner` is in words, such as "the machine". */
export type Hook = { stage: JobStage; owner: string; file: string; env?: Variables };

/** A file without an execute bit, such as a README, is not a hook. */
export function isExecutable(file: string): boolean {
  return hasExecuteBit(statSync(file, { throwIfNoEntry: false }));
}

function hasExecuteBit(stats: Stats | undefined): boolean {
  return stats?.isFile() === true && (stats.mode & 0o111) !== 0;
}

export function machineHooks(folder: string | undefined): Hook[] {
  if (!folder) return [];
  return JOB_STAGES.map((stage) => ({ stage, owner: "the machine", file: join(folder, stage) })).filter(({ file }) =>
    isExecutable(file),
  );
}

/** Writes the plugin's files into a new folder. Only the stages that its manifest names become hooks. */
export function installPlugin(plugin: AssignedPlugin, folder: string, secrets: Variables): Hook[] {
  for (const [path, { content, isExecutable }] of Object.entries(plugin.files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    const mode = isExecutable || path.startsWith("hooks/") ? 0o755 : 0o644;
    writeForJob(join(folder, path), Buffer.from(content, "base64"), mode);
  }
  const variable = (name: string): string => `REVIEWOS_PLUGIN_${plugin.name}_${name}`.toUpperCase().replace(/\W/g, "_");
  const env: Variables = { REVIEWOS_PLUGIN_PATH: folder };
  for (const [name, value] of Object.entries(plugin.parameters)) {
    env[variable(name)] = plugin.secrets.includes(name) ? (lookUp(secrets, value) ?? "") : value;
  }
  const owner = `the plugin ${plugin.reference}`;
  return plugin.hooks.map((stage) => ({ stage, owner, file: join(folder, "hooks", stage), env }));
}

/** They are copied, so that a later checkout of other code cannot replace the ones that have yet to run. */
export function repositoryHooks(job: Job, log: StepLog): Hook[] {
  const source = join(job.folders.workspace, REPOSITORY_FOLDER);
  const copy = join(job.folders.scratch, "hooks");
  if (!statJobPath(job, source)?.isDirectory()) return [];
  if (!job.assignment.trusted) {
    log.write(`The job is untrusted, so the hooks in ${REPOSITORY_FOLDER} are not run`);
    return [];
  }
  mkdirSync(copy);
  const statOf = (name: string): Stats | undefined => statJobPath(job, join(source, name));
  // A link out of the job's folders is kept in the list, so that reading it fails and says why.
  const names = listJobFolder(job, source).flatMap(({ name }) => (statOf(name)?.isDirectory() ? [] : [name]));
  if (names.length > MOST_REPOSITORY_FILES) {
    throw new Error(`${REPOSITORY_FOLDER} has over ${MOST_REPOSITORY_FILES} files.`);
  }
  for (const name of names) {
    writeForJob(join(copy, name), readJobFile(job, join(source, name)), hasExecuteBit(statOf(name)) ? 0o755 : 0o644);
  }

  return JOB_STAGES.filter((stage) => names.includes(stage)).flatMap((stage) => {
    const file = join(copy, stage);
    const isOwn = REPOSITORY_STAGES.some((allowed) => allowed === stage);
    if (isOwn && isExecutable(file)) return [{ stage, owner: "the repository", file }];
    const reason = isOwn ? "it is not executable" : "a repository has no part in that stage";
    log.write(`${REPOSITORY_FOLDER}/${stage} is not run: ${reason}.`, "warning");
    return [];
  });
}

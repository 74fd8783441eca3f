// Container actions: `uses: docker://image`, and actions whose `runs.using` is docker.

import { existsSync, mkdirSync, mkdtempSync, realpathSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { lookUp } from "../../src/common/json.ts";
import { resolveText, resolveTexts } from "../../src/workflow/expressions/template.ts";
import type { DockerRuns } from "../../src/workflow/schema/action.ts";
import type { LoadedAction } from "../actions/load.ts";
import { isIsolated } from "../job/bare-job.ts";
import type { Job } from "../job/job.ts";
import { holdJobPath } from "../job/job-files.ts";
import type { StepLog } from "../job/step-log.ts";
import { type Command, perform, type Variables } from "../machine/machine.ts";
import { isInside } from "../machine/mounts.ts";
import { Pipes } from "../machine/pipes.ts";
import { interruptible } from "../machine/processes.ts";
import { runProgram } from "../machine/programs.ts";
import { scopeOf } from "../steps/frame.ts";
import { runProcess } from "../steps/process.ts";
import type { RunningStep, StepNode } from "../steps/running-step.ts";
import { Container } from "./container.ts";
import { requireImageName } from "./definition.ts";
import { type JobEngine, mountFlags } from "./job-engine.ts";
import { splitWords } from "./options.ts";
import { IMAGE_PREFIX, requireRunnable } from "./policy.ts";

const WORKSPACE = "/github/workspace";

/** They describe the job's own machine, and the image has its own. */
const NOT_PASSED = /^(PATH|USER|LOGNAME|LANG|LANGUAGE|LC_\w+)$/;

const images = new WeakMap<StepNode, Promise<string>>();

export async function runContainerAction(
  step: RunningStep,
  { uses, action, runs }: { uses: string; action: LoadedAction; runs: DockerRuns },
  inputs: Variables,
  env: Variables,
): Promise<void> {
  const { frame, node, stage, log } = step;
  const { job } = frame;
  const containers = requireRunnable(job, uses, runs);
  if (!images.has(node)) images.set(node, prepareImage(job, containers, action, runs, log));
  const image = await (images.get(node) as Promise<string>);

  const scope = { contexts: { ...scopeOf(frame, step).contexts, inputs } };
  const entrypoint = stage === "main" ? runs.entrypoint || lookUp(inputs, "entrypoint") : runs[`${stage}-entrypoint`];
  const words = runs.args?.map((word) => resolveText(word, scope)) ?? splitWords(lookUp(inputs, "args") ?? "");
  await runProcess(step, {
    argv: [...(entrypoint ? [`--entrypoint=${entrypoint}`] : []), image, ...words],
    directory: WORKSPACE,
    env: { ...resolveTexts("env", runs.env, scope), ...env },
    overrides: { HOME: "/github/home", GITHUB_WORKSPACE: WORKSPACE, REVIEWOS_WORKSPACE: WORKSPACE },
    machine: { run: (command) => runOnce(job, containers, image, command) },
  });
}

async function runOnce(job: Job, containers: JobEngine, image: string, command: Command): Promise<number> {
  const { engine } = containers;
  const name = containers.newName();
  const passed = Object.entries(command.env).filter(([variable]) => !NOT_PASSED.test(variable));
  const common = [...containers.commonFlags(name), "--rm", "--stop-signal=KILL", "--security-opt=no-new-privileges"];
  const variables = containers.passVariables(Object.fromEntries(passed));
  const flags = [
    ...[...common, ...variables.flags, ...(await networkFlags(job, containers)), ...containers.folderFlags(image)],
    ...mountFlags([{ source: githubFolder(job), target: "/github" }]),
    `--workdir=${job.folders.workspace}`,
  ];
  const status = await new Pipes(job.folders.scratch).carry(command.onOutput, ({ writeEnd }) => {
    const client = Bun.spawn([engine.name, "run", ...flags, ...command.argv], {
      env: engine.environment(variables.env),
      stdio: ["ignore", writeEnd, writeEnd],
      detached: true,
    });
    return interruptible(client.exited, command.interrupt, (signal) => {
      // An engine that no longer answers must not keep the step from ending.
      if (signal === "SIGKILL") client.kill(signal);
      return engine.call(["kill", `--signal=${signal}`, name], { timeout: 5000 }).catch(() => {});
    });
  });
  // The container's root is not the sandbox's, so not even sudo could change what it has written.
  if (job.machine.kind === "sandbox") await job.machine.handOver(job.folders.homeOnDisk);
  return status;
}

/** It sees what the job's steps see, and where the job has services in containers it knows them by name. */
async function networkFlags({ machine }: Job, containers: JobEngine): Promise<string[]> {
  if (containers.fence) return containers.joinNetwork();
  if (machine instanceof Container) return [`--network=container:${machine.id}`];
  return containers.network ? containers.joinNetwork() : ["--network=host"];
}

/**
 * GitHub's paths are links to the job's own. A mount of the workspace would follow a link that the job had put there.
 */
function githubFolder({ folders }: Job): string {
  const folder = join(folders.hidden, "github");
  if (existsSync(folder)) return folder;
  mkdirSync(folder);
  const links = { workspace: folders.workspace, home: folders.home, workflow: join(folders.temp, "_github_workflow") };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
  return folder;
}

async function prepareImage(
  job: Job,
  containers: JobEngine,
  { folder }: LoadedAction,
  { image }: DockerRuns,
  log: StepLog,
): Promise<string> {
  if (image.startsWith(IMAGE_PREFIX)) {
    const name = requireImageName(image.slice(IMAGE_PREFIX.length));
    await containers.pull({ image: name, options: [] }, log);
    return name;
  }
  const written = join(folder, image);
  const context = realpathSync(isIsolated(job) ? await copyOut(job, dirname(written)) : dirname(written));
  const file = join(context, basename(written));
  if (!existsSync(file) || !isInside(realpathSync(file), context)) throw new Error(`The action has no file ${image}.`);

  const tag = `localhost/${containers.newName()}`;
  const words = ["build", containers.label(), "--force-rm", `--tag=${tag}`, `--file=${file}`, context];
  const output = await containers.engine.call(words, { signal: job.cancelled });
  log.group(`Build ${image}`, output.split("\n"));
  return tag;
}

/** The engine reads with the runner's rights, so it is given a copy that the job itself has packed. */
async function copyOut(job: Job, folder: string): Promise<string> {
  const archive = join(job.folders.commandFiles, `${crypto.randomUUID()}.tar`);
  await perform(job.machine, ["tar", "-cf", archive, "-C", folder, "."], { interrupt: job.cancelled });
  using held = holdJobPath(job, archive);
  const copy = mkdtempSync(join(job.folders.hidden, "context-"));
  await runProgram(["tar", "-xf", held.path.replace("self", String(process.pid)), "--no-same-owner", "-C", copy]);
  return copy;
}

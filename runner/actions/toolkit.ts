// What the server provides to JavaScript actions: the cache and artifact services, and the tools that it holds.

import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { KeyedMutex } from "../../src/common/keyed-mutex.ts";
import type { OfferedTool, ToolkitReply } from "../../src/protocol/toolkit.ts";
import { stepRetries } from "../client.ts";
import type { Folders } from "../job/folders.ts";
import type { Job } from "../job/job.ts";
import type { StepLog } from "../job/step-log.ts";
import type { Variables } from "../machine/machine.ts";
import { runProgram } from "../machine/programs.ts";
import { toolFolder } from "../tool-cache.ts";
import { keepGithubToken } from "./github-token.ts";

/** By folders, because an isolated job asks before its machine is open. */
const prepared = new WeakMap<Folders, Promise<Variables>>();
const installing = new KeyedMutex();

/** Asked for at a job's first action, so that a job of `run` steps pays nothing. */
export function toolkitFor(job: Job, log: StepLog): Promise<Variables> {
  return prepared.getOrInsertComputed(job.folders, () => prepare(job, log));
}

async function prepare(job: Job, log: StepLog): Promise<Variables> {
  // Steps still run after a cancellation, and may upload what there is.
  const reply = await job.client.call<ToolkitReply>("toolkit", {}, stepRetries(job.abandoned));
  const { variables, tools, github_com_token } = reply;
  if (github_com_token) keepGithubToken(job, github_com_token);
  job.journal.masker.add(variables.ACTIONS_RUNTIME_TOKEN);
  for (const tool of tools.filter(({ platform, arch }) => platform === process.platform && arch === process.arch)) {
    const folder = toolFolder(job.settings.tool_cache, tool);
    await installing.run(folder, async () => {
      if (existsSync(`${folder}.complete`)) return;
      await install(job, tool, folder);
      log.write(`Installed ${tool.name} ${tool.version} from the instance into the tool cache`);
    });
  }
  return variables;
}

async function install(job: Job, tool: OfferedTool, folder: string): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}-draft-`);
  try {
    const archive = join(draft, "tool.tar.gz");
    const files = join(draft, "files");
    await job.client.exchange("tools/archive", tool, stepRetries(job.abandoned), (reply) => Bun.write(archive, reply));
    await mkdir(files);
    await runProgram(["tar", "-xzf", archive, "--no-same-owner", "-C", files], { signal: job.abandoned });
    // Another runner that shares the cache may have got there first, and its jobs may be using the tool.
    if (existsSync(`${folder}.complete`)) return;
    await rm(folder, { recursive: true, force: true });
    await rename(files, folder);
    await writeFile(`${folder}.complete`, "");
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

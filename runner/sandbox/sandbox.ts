import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { SECOND } from "../../src/common/time.ts";
import type { Folders } from "../job/folders.ts";
import { writeForJob } from "../job/job-files.ts";
import { inherit } from "../machine/inherited.ts";
import type { Command, Machine, Variables } from "../machine/machine.ts";
import { folderMounts, type Mount, writableFolders, writableMounts } from "../machine/mounts.ts";
import { Peer } from "../machine/peer.ts";
import { Pipes } from "../machine/pipes.ts";
import { IS_ROOT, runProgram, systemPath } from "../machine/programs.ts";
import type { Fence } from "../network/fence.ts";
import { ownCommand } from "../own-command.ts";
import type { RunnerSettings } from "../settings.ts";
import { linkTools } from "../tool-cache.ts";
import type { AgentRequest } from "./agent.ts";
import { dropRoot, passwordFile, type User } from "./user.ts";
import { viewArguments } from "./view.ts";

// Longer than the agent takes to work up to SIGKILL. A job can stop the agent, but not this.
const LONGEST_INTERRUPT = 15 * SECOND;

export type SandboxPlan = {
  settings: RunnerSettings;
  folders: Folders;
  user: User;
  passEnv: string[];
  /** Without one, it shares the machine's network. */
  fence?: Fence;
  granted?: Mount[];
};

/** One bubblewrap sandbox for the whole job, so that what a step leaves running is there for the next. */
export class Sandbox implements Machine {
  readonly kind = "sandbox";
  readonly hasBash = true;
  readonly inherited: Variables;
  readonly toolCache: string;
  readonly ownFolders: Mount[];
  readonly #user: User;
  readonly #pipes: Pipes;
  readonly #agent: Peer<AgentRequest>;

  /** It starts while the runner gets on with the checkout. Commands wait for it. */
  static async open(plan: SandboxPlan): Promise<Sandbox> {
    const [tmp, tools] = ["tmp", "tools"].map((name) => join(plan.folders.root, name)) as [string, string];
    for (const folder of [tmp, tools]) mkdirSync(folder);
    linkTools(plan.settings.tool_cache, tools);
    await giveTo(plan.user, [...writableFolders(plan.folders), tmp, tools]);
    return new Sandbox(plan);
  }

  private constructor(plan: SandboxPlan) {
    const { folders, user, passEnv } = plan;
    this.inherited = { ...inherit(passEnv), HOME: folders.home, USER: user.name, LOGNAME: user.name };
    this.toolCache = join(folders.root, "tools");
    this.ownFolders = writableMounts(folders);
    this.#user = user;
    this.#pipes = new Pipes(folders.scratch);
    this.#agent = new Peer("The sandbox", commandLine(plan), { PATH: systemPath() });
  }

  run({ onOutput, interrupt, ...launch }: Command): Promise<number> {
    return this.#pipes.carry(onOutput, async ({ path: pipe }) => {
      let deadline: Timer | undefined;
      const stop = (): void => {
        this.#agent.ask({ action: "interrupt", pipe }).catch(() => {});
        deadline = setTimeout(() => this.#agent.kill(), LONGEST_INTERRUPT);
      };
      const status = this.#agent.ask({ action: "run", pipe, launch });
      if (interrupt.aborted) stop();
      interrupt.addEventListener("abort", stop);
      try {
        return await status;
      } finally {
        interrupt.removeEventListener("abort", stop);
        clearTimeout(deadline);
      }
    });
  }

  handOver(folder: string): Promise<void> {
    return giveTo(this.#user, [folder]);
  }

  close(): Promise<void> {
    return this.#agent.close();
  }
}

async function giveTo({ uid, gid }: User, folders: string[]): Promise<void> {
  if (IS_ROOT) await runProgram(["chown", "-hR", `${uid}:${gid}`, ...folders]);
}

function commandLine({ settings, folders, user, fence, granted = [] }: SandboxPlan): string[] {
  const passwd = { source: join(folders.scratch, "passwd"), target: "/etc/passwd" };
  writeForJob(passwd.source, passwordFile(user, folders.home));
  // Root builds the view itself, since the job's user may have no way to the runner's folders. It then becomes that user.
  const identity = IS_ROOT
    ? ["CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP"].flatMap((power) => ["--cap-add", power])
    : ["--unshare-user", "--uid", String(user.uid), "--gid", String(user.gid)];
  const tools = { source: join(folders.root, "tools"), target: join(folders.root, "tools"), isWritable: true };
  return [
    ...(fence?.enter ?? []),
    ...["bwrap", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--die-with-parent", "--new-session"],
    ...["--cap-drop", "ALL", ...identity],
    ...viewArguments(
      settings,
      join(folders.root, "tmp"),
      [...folderMounts(folders), tools, ...granted],
      [passwd, ...(fence?.files ?? [])],
    ),
    // bash is process 1: it reaps orphans, and when it ends the kernel ends all the rest.
    ...["--as-pid-1", "--", ...dropRoot(user), "bash", "--norc", "-c", '"$@"; exit', "sandbox"],
    ...[...ownCommand(), "inside", "sandbox"],
  ];
}

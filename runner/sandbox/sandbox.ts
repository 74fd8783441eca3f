// A writable, throwaway copy of the machine, which lasts for one job.
//
// Its files are overlays on the machine's (`view.ts`) and on cached copies of /etc and /var (`layers.ts`). The runner draws up
// a blueprint (`draft.ts`). A second copy of the program, in namespaces of its own, mounts it (`inside/assemble.ts`), and a
// third then runs the job's commands as the job's user (`inside/agent.ts`).

import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ownCommand } from "../../src/common/own-command.ts";
import { sendSignal } from "../../src/common/send-signal.ts";
import { SECOND } from "../../src/common/time.ts";
import type { SandboxSupport } from "../equipment.ts";
import { inherit, withoutTemporaryFolder } from "../machine/inherited.ts";
import type { Command, Machine, Mount, Variables } from "../machine/machine.ts";
import { writableMounts } from "../machine/mounts.ts";
import { Peer } from "../machine/peer.ts";
import { Pipes } from "../machine/pipes.ts";
import { descendantsOf, type ProcessInfo } from "../machine/process-list.ts";
import { killListed } from "../machine/processes.ts";
import { IS_ROOT, runProgram, systemPath } from "../machine/programs.ts";
import { machinePath, toolchainVariables } from "../machine/toolchains.ts";
import { COMMANDS_FOLDER, TOOL_CACHE } from "./blueprint.ts";
import { changesFolder, draftBlueprint, type SandboxPlan, tmpMount } from "./draft.ts";
import { JOB_USER, ownersId } from "./ids.ts";
import type { AgentRequest } from "./inside/agent.ts";
import { JobGroups } from "./limits.ts";
import type { SavedTools } from "./saved-tools.ts";

// Longer than the agent takes to work up to SIGKILL. A job can stop the agent, but not this.
const LONGEST_INTERRUPT = 15 * SECOND;

const SYSTEM_PATH = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

/** Joins the control groups that come before "--", and makes the job the kernel's first choice when memory runs out. */
const JOIN_GROUPS = `
  while [ "$1" != -- ]; do echo 0 > "$1"; shift; done; shift
  echo 500 2> /dev/null > /proc/self/oom_score_adj || true
  exec "$@"`;

export class Sandbox implements Machine {
  readonly kind = "sandbox";
  readonly hasBash = true;
  readonly toolCache = TOOL_CACHE;
  readonly ownFolders: Mount[];
  readonly inherited: Variables;
  readonly #pipes: Pipes;
  readonly #groups: JobGroups;
  readonly #agent: Peer<AgentRequest>;
  #savedTools: SavedTools | undefined;
  #stoppedAgent: number | undefined;

  /** It starts while the runner gets on with the checkout. Commands wait for it. */
  static async open(plan: SandboxPlan): Promise<Sandbox> {
    const blueprint = join(plan.folders.hidden, "blueprint.json");
    const folders = writableMounts(plan.folders).map(({ source }) => source);
    // Its process loads while the blueprint is drawn up.
    const sandbox = new Sandbox(plan, blueprint);
    try {
      const [, drafted] = await Promise.all([giveToJob(plan.support, folders), draftBlueprint(plan)]);
      writeFileSync(blueprint, JSON.stringify(drafted));
    } catch (error) {
      await sandbox.close();
      throw error;
    }
    sandbox.#agent.sendGoAhead();
    return sandbox;
  }

  private constructor(
    private readonly plan: SandboxPlan,
    blueprint: string,
  ) {
    const { folders, support, fence } = plan;
    this.ownFolders = [tmpMount(plan), ...writableMounts(folders)];
    this.inherited = variablesOf(plan);
    this.#savedTools = plan.savedTools;
    this.#pipes = new Pipes(folders.scratch);
    this.#groups = new JobGroups(support.limits, folders.name);
    const argv = [
      ...["sh", "-ec", JOIN_GROUPS, "sandbox", ...this.#groups.create(), "--"],
      ...support.ids.asOwner,
      ...(fence?.enter ?? []),
      // Each of these two ends with its parent, so that no job outlives its runner.
      ...["setpriv", "--pdeathsig=KILL", "unshare", "--mount", "--pid", "--fork", "--kill-child"],
      ...[...ownCommand(), "inside", "sandbox", blueprint],
    ];
    this.#agent = new Peer("The sandbox", argv, { PATH: systemPath() });
  }

  run({ onOutput, interrupt, ...launch }: Command): Promise<number> {
    return this.#pipes.carry(onOutput, async ({ path: pipe }) => {
      let deadline: Timer | undefined;
      const stop = (): void => {
        this.#agent.ask({ action: "interrupt", pipe }).catch(() => {});
        deadline = setTimeout(() => this.#agent.kill(), LONGEST_INTERRUPT);
      };
      const status = this.#agent.awaitResult({ action: "run", pipe, launch });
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

  async afterStep(hasFailed: boolean): Promise<string[]> {
    const saved = await this.#savedTools?.saveNew(this, join(changesFolder(this.plan), "tools"));
    return [...(saved ?? []), ...(hasFailed ? this.#groups.newlyReached() : [])];
  }

  stopSavingTools(): void {
    this.#savedTools = undefined;
  }

  enter(): string[] {
    const namespaces = ["--user", "--mount", "--pid", "--ipc", "--uts", ...(this.plan.fence ? ["--net"] : [])];
    const identity = [`--setuid=${JOB_USER.id}`, `--setgid=${JOB_USER.id}`];
    const target = `--target=${this.#pids().agent}`;
    return [...this.plan.support.ids.asOwner, "nsenter", target, ...namespaces, ...identity];
  }

  /** The agent is the only child of process 1 that has been there from the start. */
  #pids(): { first: number; agent: number } {
    const firstChild = (pid: number): number => {
      const child = Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"), 10);
      if (!child) throw new Error("The sandbox has stopped.");
      return child;
    };
    const first = firstChild(this.#agent.pid);
    return { first, agent: firstChild(first) };
  }

  #jobsProcesses(): ProcessInfo[] {
    const { first, agent } = this.#pids();
    return descendantsOf(first).filter(({ pid }) => pid !== agent);
  }

  async processes(): Promise<ProcessInfo[]> {
    return this.#jobsProcesses();
  }

  /**
   * It stays assembled, since assembling it again would run programs from the job's files with the runner's rights.
   * The job may have taken the agent over, so that is stopped from outside.
   */
  async sleep(): Promise<void> {
    this.stopSavingTools();
    // It may still be starting, if the job failed before its first command.
    await this.#agent.ask({ action: "interrupt", pipe: "" });
    this.#stoppedAgent = this.#pids().agent;
    process.kill(this.#stoppedAgent, "SIGSTOP");
    if (!killListed(() => this.#jobsProcesses())) throw new Error("Its processes could not all be ended.");
  }

  async wake(): Promise<void> {
    if (this.#stoppedAgent) sendSignal(this.#stoppedAgent, "SIGCONT");
    this.#stoppedAgent = undefined;
  }

  handOver(folder: string): Promise<void> {
    return giveToJob(this.plan.support, [folder]);
  }

  async close(): Promise<void> {
    await this.wake();
    await this.#agent.close();
  }
}

/** Under an ordinary user, what the runner writes is the job's user's already. */
async function giveToJob({ ids }: SandboxSupport, folders: string[]): Promise<void> {
  const id = ownersId(ids, JOB_USER.id);
  if (IS_ROOT) await runProgram(["chown", "-hR", "--from=0", `${id}:${id}`, ...folders]);
}

function variablesOf({ settings, folders, isTrusted }: SandboxPlan): Variables {
  const { name, id } = JOB_USER;
  const ownCommands = [".local/bin", ".cargo/bin"].map((folder) => join(folders.home, folder));
  return {
    ...toolchainVariables(),
    XDG_RUNTIME_DIR: `/run/user/${id}`,
    DEBIAN_FRONTEND: "noninteractive",
    // The system's Python is the job's own to break, as it is on GitHub's machines.
    PIP_BREAK_SYSTEM_PACKAGES: "1",
    ...inherit(isTrusted ? withoutTemporaryFolder(settings.pass_env) : []),
    PATH: [...new Set([COMMANDS_FOLDER, ...ownCommands, ...machinePath(), ...SYSTEM_PATH])].join(delimiter),
    HOME: folders.home,
    USER: name,
    LOGNAME: name,
  };
}

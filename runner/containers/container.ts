import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { ownCommand } from "../../src/common/own-command.ts";
import { messageOf } from "../../src/common/refusal.ts";
import { isGranted } from "../job/bare-job.ts";
import type { Job } from "../job/job.ts";
import { writeForJob } from "../job/job-files.ts";
import type { StepLog } from "../job/step-log.ts";
import { CERTIFICATES, inherit, PROXIES, withoutTemporaryFolder } from "../machine/inherited.ts";
import type { Command, Launch, Machine, Mount, Variables } from "../machine/machine.ts";
import { certificateMounts, sharedMounts, writableFolders, writableMounts } from "../machine/mounts.ts";
import { Peer } from "../machine/peer.ts";
import { Pipes } from "../machine/pipes.ts";
import { descendantsOf, type ProcessInfo } from "../machine/process-list.ts";
import { interruptible } from "../machine/processes.ts";
import { runProgram, shellQuote } from "../machine/programs.ts";
import { isLoopback, type Route, relayIn, serverAddresses } from "../network/relay.ts";
import { publishFlags } from "../services/ports.ts";
import { linkTools } from "../tool-cache.ts";
import type { ContainerDefinition } from "./definition.ts";
import { type JobEngine, mountFlags } from "./job-engine.ts";

const USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** As process 1, a waiting shell also reaps orphans. */
const IDLE = "while :; do sleep 86400 & wait; done";

type Plan = { definition: ContainerDefinition; passEnv: string[]; granted: Mount[] };

/** One container for the whole job. Each command is run in it with `exec`. */
export class Container implements Machine {
  readonly kind = "container";
  readonly toolCache: string;
  readonly ownFolders: Mount[];
  readonly #pipes: Pipes;
  #relay: Peer<Route> | undefined;
  #isBridged = false;

  private constructor(
    private readonly job: Job,
    private readonly containers: JobEngine,
    readonly id: string,
    readonly inherited: Variables,
    readonly hasBash: boolean,
    private readonly isRoot: boolean,
  ) {
    this.toolCache = toolsMount(job).target;
    this.ownFolders = [...writableMounts(job.folders), toolsMount(job)];
    this.#pipes = new Pipes(job.folders.scratch);
  }

  static async open(job: Job, containers: JobEngine, plan: Plan, log: StepLog): Promise<Container> {
    const { definition, passEnv, granted } = plan;
    await containers.pull(definition, log);
    const tools = toolsMount(job);
    mkdirSync(tools.source);
    linkTools(job.settings.tool_cache, tools.source);
    const sharesNetwork = isGranted(job, "host-network");
    const isBridged = !sharesNetwork && !containers.fence;
    const flags = [
      ...(sharesNetwork ? ["--network=host"] : await containers.joinNetwork()),
      ...(isBridged ? publishFlags(definition.ports) : []),
      ...containers.folderFlags(definition.image, [tools]),
      ...mountFlags([...sharedMounts(job.settings), ...certificateMounts(), ...granted]),
      "--entrypoint=sh",
    ];
    await openToAll([...writableFolders(job.folders), tools.source]);
    const id = await containers.start(definition, flags, ["-c", IDLE]);

    const probe = 'echo "$PATH"; id -u; command -v bash; true';
    const [PATH, uid, bash] = (await containers.engine.call(["exec", id, "sh", "-c", probe])).split("\n");
    const inherited = {
      ...inherit(withoutTemporaryFolder(passEnv), [PROXIES, CERTIFICATES]),
      PATH: PATH || USUAL_PATH,
      HOME: job.folders.home,
    };
    const container = new Container(
      job,
      containers,
      id,
      { ...inherited, ...definition.env },
      Boolean(bash),
      uid === "0",
    );
    container.#isBridged = isBridged;
    try {
      if (isBridged) await container.#relayServer();
    } catch (error) {
      const fix = "Give the server an address that containers can reach, or use an image with glibc.";
      log.write(`Steps cannot reach the server, which is on loopback. ${fix} ${messageOf(error)}`, "warning");
    }
    return container;
  }

  run({ onOutput, interrupt, ...launch }: Command): Promise<number> {
    const { engine } = this.containers;
    return this.#pipes.carry(onOutput, ({ path: pipe, writeEnd }) => {
      const pidFile = join(this.job.folders.commandFiles, `pid_${crypto.randomUUID()}`);
      const script = join(this.job.folders.scratch, `launch_${crypto.randomUUID()}.sh`);
      writeForJob(script, launchScript(launch, pipe, pidFile));
      const client = Bun.spawn([engine.name, "exec", this.id, "sh", script], {
        env: engine.environment(),
        stdio: ["ignore", "ignore", writeEnd],
        detached: true,
      });
      // Ending the client would leave the process running, so it is signalled from inside.
      return interruptible(client.exited, interrupt, async (name) => {
        const kill = `kill -${name.slice("SIG".length)} "-$(cat "$0")"`;
        if (name === "SIGKILL") client.kill(name);
        const signal = AbortSignal.timeout(5000);
        await engine.call(["exec", this.id, "sh", "-c", kill, pidFile], { signal }).catch(() => {});
      });
    });
  }

  enter(hasTerminal: boolean): string[] {
    return [this.containers.engine.name, "exec", "--interactive", ...(hasTerminal ? ["--tty"] : []), this.id];
  }

  /** What a step leaves running becomes a child of the container's first process. */
  async processes(): Promise<ProcessInfo[]> {
    return descendantsOf((await this.containers.inspect(this.id)).State.Pid);
  }

  /** The container is stopped with the job's others. */
  async sleep(): Promise<void> {
    await this.close();
    this.#relay = undefined;
  }

  async wake(): Promise<void> {
    await this.containers.engine.call(["start", this.id]);
    // If this fails, the job's log has said so already.
    if (this.#isBridged) await this.#relayServer().catch(() => {});
  }

  async handOver(folder: string): Promise<void> {
    if (!this.isRoot) await openToAll([folder]);
  }

  /** Our own program, inside the container's network. It needs an image with glibc. */
  relay(): Peer<Route> {
    const { engine } = this.containers;
    const argv = [engine.name, "exec", "--interactive", this.id, ...ownCommand(), "inside", "relay"];
    this.#relay ??= new Peer("The relay in the container", argv, engine.environment());
    return this.#relay;
  }

  /** The container itself goes with the job's others. */
  async close(): Promise<void> {
    await this.#relay?.close();
  }

  /** A server on the machine's loopback is not on the container's. */
  async #relayServer(): Promise<void> {
    for (const address of serverAddresses(this.job).filter(({ host }) => isLoopback(host))) {
      await relayIn(this.job, this.relay(), address, address.host);
    }
  }
}

/** The job's own tool cache, which starts as links to the shared one's tools. */
function toolsMount({ folders }: Job): Mount {
  return { source: join(folders.root, "tools"), target: "/opt/hostedtoolcache", isWritable: true };
}

/** Which user the job is, seen from outside, depends on the image and on how the engine maps users. */
function openToAll(folders: string[]): Promise<string> {
  return runProgram(["chmod", "-R", "a+rwX", ...folders]);
}

/** Through `env`, because a shell drops variables such as INPUT_NODE-VERSION. */
function launchScript({ argv, directory, env }: Launch, pipe: string, pidFile: string): string {
  const variables = Object.entries(env).flatMap(([name, value]) => (name.startsWith("-") ? [] : [`${name}=${value}`]));
  const missing = `The working directory ${directory} does not exist.`;
  return [
    `exec > ${shellQuote(pipe)} 2>&1`,
    `echo $$ > ${shellQuote(pidFile)}`,
    `cd ${shellQuote(directory)} 2> /dev/null || { echo ${shellQuote(missing)}; exit 1; }`,
    `exec env ${[...variables, ...argv].map(shellQuote).join(" ")}`,
  ].join("\n");
}

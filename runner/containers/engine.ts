import { accessSync, constants } from "node:fs";
import { HOUR, MINUTE } from "../../src/common/time.ts";
import type { Variables } from "../machine/machine.ts";
import { exitWithin, IS_ROOT, type ProgramOptions, runProgram, systemPath } from "../machine/programs.ts";

export type EngineName = "podman" | "docker";

/** On everything that is made for a job, with the job's name as its value. */
const LABEL = "reviewos.job";

const LONGEST_CALL = 5 * MINUTE;
// The job's own time limit usually ends these first.
const LONGEST_PULL_OR_BUILD = 6 * HOUR;

const SWEEP = `
engine=$1 mark=$2
sweep() {
  for id in $($engine ps -aq --filter "$mark"); do $engine rm -f -v "$id"; done
  for id in $($engine volume ls -q --filter "$mark"); do $engine volume rm -f "$id"; done
  for id in $($engine network ls -q --filter "$mark"); do $engine network rm "$id"; done
  for id in $($engine images -q --filter "$mark"); do $engine rmi -f "$id"; done
}
read -r ending
sweep
# After a crash, something may still have been on its way up.
[ "$ending" = done ] || { sleep 2; sweep; }`;

/** podman or docker, through the command line that they share. */
export class Engine {
  constructor(readonly name: EngineName) {}

  /** Starts no program, so that a runner which never sees a container pays nothing. */
  static find(): Engine | undefined {
    if (Bun.which("podman")) return new Engine("podman");
    const docker = new Engine("docker");
    return Bun.which("docker") && isWritable(docker.socket) ? docker : undefined;
  }

  get socket(): string {
    const named = this.name === "docker" ? process.env.DOCKER_HOST : process.env.CONTAINER_HOST;
    if (named?.startsWith("unix://")) return named.slice("unix://".length);
    if (this.name === "docker") return "/var/run/docker.sock";
    return `${IS_ROOT ? "/run" : process.env.XDG_RUNTIME_DIR}/podman/podman.sock`;
  }

  /** Only podman can put a container in a network namespace of our making, and only as root. */
  get canFence(): boolean {
    return this.name === "podman" && IS_ROOT;
  }

  environment(extra: Variables = {}): Variables {
    const { REVIEWOS_TOKEN: _, ...inherited } = process.env as Variables;
    return { ...inherited, PATH: systemPath(), ...extra };
  }

  call(words: string[], { env, ...options }: ProgramOptions = {}): Promise<string> {
    const timeout = words[0] === "pull" || words[0] === "build" ? LONGEST_PULL_OR_BUILD : LONGEST_CALL;
    return runProgram([this.name, ...words], { timeout, ...options, env: this.environment(env) });
  }

  label(jobName: string): string {
    return `--label=${LABEL}=${jobName}`;
  }

  async containersOf(jobName: string): Promise<string[]> {
    return (await this.call(["ps", "-aq", "--filter", `label=${LABEL}=${jobName}`])).split("\n").filter(Boolean);
  }

  /** Starts a process that removes all that has the job's label, when it is told to or as soon as the runner dies. */
  watch(jobName: string): () => Promise<void> {
    const watcher = Bun.spawn(["sh", "-c", SWEEP, "sweep", this.name, `label=${LABEL}=${jobName}`], {
      env: this.environment(),
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    });
    return async () => {
      watcher.stdin.write("done\n");
      await watcher.stdin.end();
      await exitWithin(watcher, LONGEST_CALL);
    };
  }
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

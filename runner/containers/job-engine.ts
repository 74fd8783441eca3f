// The engine as one job uses it. All that is made here has the job's label, and goes when the job does.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../src/common/refusal.ts";
import type { BareJob } from "../job/bare-job.ts";
import type { StepLog } from "../job/step-log.ts";
import type { Mount, Variables } from "../machine/machine.ts";
import { folderMounts } from "../machine/mounts.ts";
import { IS_ROOT } from "../machine/programs.ts";
import type { Firewall } from "../network/firewall.ts";
import { type ContainerDefinition, optionValue } from "./definition.ts";
import type { Engine } from "./engine.ts";
import { formatOption } from "./options.ts";
import { allowedSource, readVolume } from "./volumes.ts";

/** The runner acts on these itself. */
const OWN_OPTIONS = /^--(name|network-alias|restart|health-.*|no-healthcheck)$/;
const LONGEST_LINE_OF_ENV_FILE = 16 * 1024;

/** A file in the job's folder, by which a runner that starts after a crash knows to ask the engine for leftovers. */
export const USED_ENGINE = "used-engine";

export type Inspection = {
  State: { Running: boolean; Pid: number };
  Config: { Env?: string[]; User?: string };
  NetworkSettings: { Ports?: Record<string, { HostPort: string }[] | null> };
};

export class JobEngine {
  readonly name: string;
  /** The job's own network, once it has one. */
  network: string | undefined;
  #sweep: (() => Promise<void>) | undefined;
  #lastImageWithFolders: string | undefined;
  readonly #extraFolders: Mount[] = [];
  #named = 0;
  readonly #volumes = new Set<string>();

  constructor(
    private job: BareJob,
    readonly engine: Engine,
    readonly fence?: Firewall,
  ) {
    this.name = `reviewos-${job.folders.name.toLowerCase()}`;
  }

  /** Whoever asks for this is about to make something, so from here on there is something to remove. */
  label(): string {
    if (!this.#sweep) writeFileSync(join(this.job.folders.root, USED_ENGINE), "");
    this.#sweep ??= this.engine.watch(this.job.folders.name);
    return this.engine.label(this.job.folders.name);
  }

  newName(): string {
    return `${this.name}-${++this.#named}`;
  }

  /** With credentials it is always pulled, which is what checks them. */
  async pull(definition: Pick<ContainerDefinition, "image" | "credentials" | "options">, log: StepLog): Promise<void> {
    const { image, credentials, options } = definition;
    const mayBeKept = !credentials && this.job.settings.container_pull === "missing";
    if (mayBeKept && (await this.engine.call(["image", "inspect", image]).catch(() => ""))) return;

    // podman assumes no registry, where docker and GitHub assume this one.
    const full = /^([^/]*[.:][^/]*|localhost)\//.test(image) ? image : `docker.io/${image}`;
    const platform = options.filter(({ name }) => name === "--platform").map(formatOption);
    log.write(`Pulling ${full}`);
    try {
      const env = credentials && this.#signIn(full.split("/")[0] ?? "", credentials);
      await this.engine.call(["pull", "--quiet", ...platform, full], { env, signal: this.job.cancelled });
    } catch (error) {
      throw new Error(`The image ${image} could not be pulled. ${messageOf(error)}`);
    }
  }

  /** An untrusted job's containers all share its fenced network. Another's get one on which they have names. */
  async joinNetwork(names: string[] = []): Promise<string[]> {
    if (this.fence) {
      for (const name of names) this.fence.addName(name);
      return [`--network=ns:${this.fence.namespace}`, "--cap-drop=NET_RAW", ...mountFlags(this.fence.files)];
    }
    if (!this.network) await this.engine.call(["network", "create", this.label(), this.name]);
    this.network = this.name;
    return [`--network=${this.name}`, ...names.map((name) => `--network-alias=${name}`)];
  }

  /** The job's own folders, for a container that works on them. */
  folderFlags(image: string, extra: Mount[] = []): string[] {
    this.#extraFolders.push(...extra);
    this.#lastImageWithFolders = image;
    return mountFlags(this.#folders());
  }

  /** Starts a container in the background, and returns its id. It is not interrupted, which could leave half of one. */
  async start(definition: ContainerDefinition, flags: string[], command: string[]): Promise<string> {
    const { image, options, env, volumes } = definition;
    const passed = options.filter(({ name }) => !OWN_OPTIONS.test(name)).map(formatOption);
    const common = [...this.commonFlags(this.newName()), "--stop-signal=KILL", "--no-healthcheck"];
    const variables = this.passVariables(env);
    const words = [...common, ...variables.flags, ...(await this.#volumeFlags(volumes)), ...passed, ...flags];
    return this.engine.call(["run", "--detach", ...words, image, ...command], { env: variables.env });
  }

  commonFlags(name: string): string[] {
    return [this.label(), `--name=${name}`, "--pull=never"];
  }

  /** Kept off the command line, which every user of the machine can read, as far as the engines allow. */
  passVariables(variables: Variables): { flags: string[]; env: Variables } {
    const file = join(this.job.folders.hidden, `${crypto.randomUUID()}.env`);
    const lines: string[] = [];
    const flags = [`--env-file=${file}`];
    const env: Variables = {};
    for (const [name, value] of Object.entries(variables).filter(([each]) => /^\w[\w.-]*$/.test(each))) {
      if (!/[\r\n]/.test(value) && value.length < LONGEST_LINE_OF_ENV_FILE) lines.push(`${name}=${value}\n`);
      // Under any other name, a value in the engine's own environment could change what the engine does.
      else if (/^(INPUT|STATE)_/.test(name)) {
        env[name] = value;
        flags.push(`--env=${name}`);
      } else flags.push(`--env=${name}=${value}`);
    }
    writeFileSync(file, lines.join(""), { mode: 0o600 });
    return { flags, env };
  }

  async inspect(id: string): Promise<Inspection> {
    return JSON.parse(await this.engine.call(["container", "inspect", id]))[0];
  }

  /** For an attempt that carries on with the same machine. */
  passTo(job: BareJob): void {
    this.job = job;
  }

  /** Their files stay. */
  async stopAll(): Promise<void> {
    const ids = await this.#containers();
    if (ids.length > 0) await this.engine.call(["stop", "-t", "0", ...ids]);
  }

  /** What the job's containers have written, outside its own folders. */
  async bytesWritten(): Promise<number> {
    const ids = await this.#containers();
    if (ids.length === 0) return 0;
    const sizes = await this.engine.call(["container", "inspect", "--size", "--format={{.SizeRw}}", ...ids]);
    return sizes.split("\n").reduce((sum, size) => sum + (Number(size) || 0), 0);
  }

  async #containers(): Promise<string[]> {
    return this.#sweep ? this.engine.containersOf(this.job.folders.name) : [];
  }

  async close(): Promise<void> {
    if (this.#lastImageWithFolders && !IS_ROOT) await this.#openUpFolders(this.#lastImageWithFolders);
    await this.#sweep?.();
  }

  #folders(): Mount[] {
    return [...folderMounts(this.job.folders), ...this.#extraFolders];
  }

  /** What a container wrote may belong to a user whose files the runner cannot remove. */
  async #openUpFolders(image: string): Promise<void> {
    const flags = [...this.commonFlags(this.newName()), "--network=none", "--user=0", ...this.folderFlags(image)];
    const folders = this.#folders().flatMap(({ target, isWritable }) => (isWritable ? [target] : []));
    const words = ["run", ...flags, "--entrypoint=chmod", image, "-R", "a+rwX", ...folders];
    await this.engine.call(words).catch(() => {});
  }

  /** In a file of the job's, so that the machine is never signed in. */
  #signIn(registry: string, { username, password }: NonNullable<ContainerDefinition["credentials"]>): Variables {
    const folder = mkdtempSync(join(this.job.folders.hidden, "registry-"));
    const key = registry === "docker.io" ? "https://index.docker.io/v1/" : registry;
    const auth = Buffer.from(`${username}:${password}`).toString("base64");
    writeFileSync(join(folder, "config.json"), JSON.stringify({ auths: { [key]: { auth } } }));
    return { DOCKER_CONFIG: folder, REGISTRY_AUTH_FILE: join(folder, "config.json") };
  }

  async #volumeFlags(volumes: string[]): Promise<string[]> {
    const flags: string[] = [];
    for (const { source, target, mode } of volumes.map(readVolume)) {
      if (!source) flags.push(`--volume=${target}`);
      else if (source.startsWith("/")) {
        flags.push(`--volume=${allowedSource(this.job, this.engine, source)}:${target}:${mode}`);
      } else flags.push(`--volume=${await this.#ownVolume(source)}:${target}:${mode}`);
    }
    return flags;
  }

  /** A name is shared by the job's containers, and never with another job. */
  async #ownVolume(written: string): Promise<string> {
    const name = `${this.name}-${written}`;
    if (!this.#volumes.has(name)) await this.engine.call(["volume", "create", this.label(), name]);
    this.#volumes.add(name);
    return name;
  }
}

export function mountFlags(mounts: Mount[]): string[] {
  return mounts.map(({ source, target, isWritable }) => `--volume=${source}:${target}:${isWritable ? "rw" : "ro"}`);
}

export function namesOf(key: string, definition: ContainerDefinition): string[] {
  const names = [key, optionValue(definition, "--name"), optionValue(definition, "--network-alias")];
  return [...new Set(names.filter((name): name is string => /^\w[\w.-]*$/.test(name ?? "")))];
}

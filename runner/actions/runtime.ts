// What a JavaScript action runs on: a node that is new enough if the machine has one, and otherwise our own Bun.
import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isIsolated } from "../job/bare-job.ts";
import type { Job } from "../job/job.ts";
import { type Machine, perform } from "../machine/machine.ts";
import { runtimesFolder } from "../machine/mounts.ts";
import { cachedVersions } from "../tool-cache.ts";

export type Runtime = { name: string; argv: string[] };
type Node = { version: string; path: string };

// GitHub runs actions that ask for node12 or node16 on this.
const OLDEST_NODE = 20;

const nodesOnPath = new WeakMap<object, Promise<Node[]>>();
const embeddedBuns = new Map<string, Promise<Runtime>>();

export async function chooseRuntime(job: Job, using: string): Promise<Runtime> {
  const { settings, machine } = job;
  const wanted = Math.max(Number(using.replace("node", "")), OLDEST_NODE);
  const cached = cachedVersions(settings.tool_cache, "node").map(({ version, folder }) => {
    return { version, path: join(folder, "bin/node") };
  });
  // The host's is the same for every job, and an image's is not.
  const onPath = await nodesOnPath.getOrInsertComputed(isIsolated(job) ? machine : settings, () =>
    findNodeOnPath(machine),
  );

  const majorOf = ({ version }: Node): number => Number.parseInt(version, 10);
  const best = (nodes: Node[]): Node | undefined =>
    nodes.filter((each) => majorOf(each) >= wanted).sort((a, b) => majorOf(a) - majorOf(b))[0];
  // An image's own node is sure to run in it, where the cache's may want another C library.
  const node = (machine.kind === "container" && best(onPath)) || best([...cached, ...onPath]);
  if (node) return { name: `node ${node.version}`, argv: [node.path] };
  return embeddedBuns.getOrInsertComputed(runtimesFolder(settings), installBunLauncher);
}

async function findNodeOnPath(machine: Machine): Promise<Node[]> {
  // Its real path, because a version manager's shim would choose by the job's folder.
  const probe = ["node", "-p", "[process.versions.node, process.execPath].join('\\n')"];
  const [version, path] = (await perform(machine, probe).catch(() => "")).split("\n").slice(-2);
  return version && path ? [{ version, path }] : [];
}

/** Undoes what would give Bun away to an action, or change the digests that it computes. */
const PRELOAD = `
const { promises } = require("node:fs");
delete process.env.BUN_BE_BUN;
process.execPath = require("node:path").join(__dirname, "node");

const readdir = promises.readdir;
const bytes = (entry) => Buffer.from(entry.name ?? entry);
promises.readdir = async (...parameters) => (await readdir(...parameters)).sort((a, b) => bytes(a).compare(bytes(b)));
`;

async function installBunLauncher(runtimes: string): Promise<Runtime> {
  const folder = join(runtimes, Bun.hash(process.execPath).toString(16));
  const launcher = join(folder, "node");
  const preload = join(folder, "preload.cjs");
  // Without these flags Bun would load the workspace's .env, run its bunfig.toml and install missing packages.
  const command = [process.execPath, "--no-env-file", "--no-install", "--config=/dev/null", `--preload=${preload}`];
  // bash, because dash drops variables such as INPUT_NODE-VERSION.
  const words = command.map(Bun.$.escape).join(" ");
  // Bun ignores NODE_OPTIONS, by which an action's preload reaches the nodes that it starts.
  const inherited = '${REVIEWOS_PRELOAD:+"--preload=$REVIEWOS_PRELOAD"}';
  const script = `#!/usr/bin/env bash\nunset BUN_OPTIONS\nBUN_BE_BUN=1 exec ${words} ${inherited} "$@"\n`;

  await mkdir(folder, { recursive: true });
  await replaceFile(preload, PRELOAD);
  await replaceFile(launcher, script);
  return { name: `the embedded Bun ${Bun.version}, because this runner has no such node`, argv: [launcher] };
}

/** In one move, because another runner's job may be reading it. */
async function replaceFile(path: string, text: string): Promise<void> {
  const draft = `${path}.${process.pid}`;
  await writeFile(draft, text, { mode: 0o755 });
  await rename(draft, path);
}

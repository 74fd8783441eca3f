// What a JavaScript action runs on: a node that is new enough if the machine has one, and otherwise our own Bun.
import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { RunnerSettings } from "../settings.ts";
import { cachedVersions } from "../tool-cache.ts";

export type Runtime = { name: string; argv: string[] };
type Node = { version: string; path: string };

// GitHub runs actions that ask for node12 or node16 on this.
const OLDEST_NODE = 20;

let nodeOnPath: Promise<Node[]> | undefined;
let embeddedBun: Promise<Runtime> | undefined;

export async function chooseRuntime(settings: RunnerSettings, using: string): Promise<Runtime> {
  const wanted = Math.max(Number(using.replace("node", "")), OLDEST_NODE);
  const cached = cachedVersions(settings.tool_cache, "node");
  nodeOnPath ??= findNodeOnPath();
  const nodes = [
    ...cached.map(({ version, folder }) => ({ version, path: join(folder, "bin/node") })),
    ...(await nodeOnPath),
  ];

  const majorOf = ({ version }: Node): number => Number.parseInt(version, 10);
  const [node] = nodes.filter((each) => majorOf(each) >= wanted).sort((a, b) => majorOf(a) - majorOf(b));
  if (node) return { name: `node ${node.version}`, argv: [node.path] };
  embeddedBun ??= installBunLauncher(join(settings.work, "runtime"));
  return embeddedBun;
}

async function findNodeOnPath(): Promise<Node[]> {
  const found = Bun.which("node");
  if (!found) return [];
  // Its real path, because a version manager's shim would choose by the job's folder.
  const probe = Bun.spawn([found, "-p", "[process.versions.node, process.execPath].join('\\n')"], { stderr: "ignore" });
  const [version, path] = (await new Response(probe.stdout).text()).trim().split("\n");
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
  const [launcher, preload] = [join(folder, "node"), join(folder, "preload.cjs")];
  // Without these flags Bun would load the workspace's .env, run its bunfig.toml and install missing packages.
  const command = [process.execPath, "--no-env-file", "--no-install", "--config=/dev/null", `--preload=${preload}`];
  // bash, because dash drops variables such as INPUT_NODE-VERSION.
  const script = `#!/usr/bin/env bash\nunset BUN_OPTIONS\nBUN_BE_BUN=1 exec ${command.map(Bun.$.escape).join(" ")} "$@"\n`;

  await mkdir(folder, { recursive: true });
  for (const [path, text] of [
    [preload, PRELOAD],
    [launcher, script],
  ] as const) {
    await writeFile(`${path}.${process.pid}`, text, { mode: 0o755 });
    await rename(`${path}.${process.pid}`, path);
  }
  return { name: `the embedded Bun ${Bun.version}, because this runner has no such node`, argv: [launcher] };
}

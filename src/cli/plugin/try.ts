import { existsSync, mkdtempSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installPlugin, isExecutable } from "../../../runner/hooks/discovery.ts";
import { commandFor } from "../../../runner/hooks/hooks.ts";
import { removeFolder } from "../../../runner/job/folders.ts";
import { writeLauncher } from "../../../runner/job/helpers.ts";
import { inherit } from "../../../runner/machine/inherited.ts";
import type { Variables } from "../../../runner/machine/machine.ts";
import { parsePairs } from "../../../runner/steps/command-files.ts";
import { asAssigned } from "../../actions/plugins/assign.ts";
import { builtInFiles } from "../../actions/plugins/built-in/all.ts";
import { manifestOf, PLUGIN_PARTS } from "../../actions/plugins/read.ts";
import { Pairs } from "../../common/fields.ts";
import { type Json, mapValues } from "../../common/json.ts";
import { messageOf, refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import type { AssignedPlugin, PluginFiles } from "../../protocol/plugins.ts";
import { JOB_STAGES } from "../../workflow/hooks.ts";
import { fillParameters, parsePluginReference } from "../../workflow/plugins.ts";

type Options = { with?: string[]; secret?: string[] };

/** Returns the exit status. */
export async function tryPlugin(reference: string, command: string[], options: Options): Promise<number> {
  const plugin = loadPlugin(reference, validate(Pairs, options.with ?? []));
  const temp = mkdtempSync(join(tmpdir(), "reviewos-plugin-"));
  try {
    const hooks = installPlugin(plugin, join(temp, "plugin"), validate(Pairs, options.secret ?? []));
    const env = jobVariables(temp);
    let hasFailed = false;
    for (const [index, stage] of JOB_STAGES.entries()) {
      const hook = hooks.find((each) => each.stage === stage);
      const isTidyingUp = index > JOB_STAGES.indexOf("command");
      if ((hasFailed && !isTidyingUp) || !(hook || (stage === "command" && command.length > 0))) continue;
      console.log(`--- ${stage}`);
      const own = { ...hook?.env, REVIEWOS_HOOK: stage, REVIEWOS_JOB_STATUS: hasFailed ? "failure" : "success" };
      await run(() => (hook ? commandFor(hook.file) : command), env, own).catch((error) => {
        console.error(`${stage} failed. ${messageOf(error)}`);
        hasFailed = true;
      });
    }
    return hasFailed ? 1 : 0;
  } finally {
    await removeFolder(temp);
  }
}

function loadPlugin(reference: string, written: Variables): AssignedPlugin {
  const isFolder = existsSync(reference) && statSync(reference).isDirectory();
  if (!isFolder && parsePluginReference(reference)?.kind !== "built-in") {
    refuse("not_found", `There is no folder ${reference}.`);
  }
  const files = isFolder ? readFolder(reference) : builtInFiles(reference);
  const manifest = manifestOf(reference, files);
  const given = mapValues(written, (text, name) => {
    const type = manifest.parameters[name]?.type ?? "string";
    return type === "string" || type === "secret" ? text : asYaml(text);
  });
  return asAssigned(
    { reference, plugin: { manifest }, parameters: fillParameters(reference, manifest.parameters, given) },
    files,
  );
}

function asYaml(text: string): Json {
  try {
    return Bun.YAML.parse(text) as Json;
  } catch {
    return text;
  }
}

function readFolder(folder: string): PluginFiles {
  const paths = [...new Bun.Glob("**").scanSync({ cwd: folder, dot: true })];
  const entries = paths
    .filter((path) => PLUGIN_PARTS.includes(path.split("/")[0] ?? ""))
    .map((path) => [
      path,
      { content: readFileSync(join(folder, path), "base64"), isExecutable: isExecutable(join(folder, path)) },
    ]);
  return Object.fromEntries(entries);
}

function jobVariables(temp: string): Variables {
  const twins = { ENV: join(temp, "env"), WORKSPACE: process.cwd(), SERVER_URL: "http://localhost" };
  const pairs = Object.entries(twins).flatMap(([name, value]) => [
    [`GITHUB_${name}`, value],
    [`REVIEWOS_${name}`, value],
  ]);
  const own = {
    CI: "true",
    RUNNER_TEMP: temp,
    REVIEWOS_TRUSTED: "true",
    REVIEWOS_CLI: writeLauncher(join(temp, "reviewos")),
  };
  return { ...inherit([]), ...Object.fromEntries(pairs), ...own };
}

/** Adds what the process exports to `env`. */
async function run(argv: () => string[], env: Variables, own: Variables): Promise<void> {
  const exports = env.REVIEWOS_ENV as string;
  writeFileSync(exports, "");
  const status = await Bun.spawn(argv(), { env: { ...env, ...own }, stdio: ["ignore", "inherit", "inherit"] }).exited;
  for (const [name, value] of parsePairs(readFileSync(exports, "utf8"))) {
    console.log(`exported ${name}=${value}`);
    env[name] = value;
  }
  if (status !== 0) throw new Error(`It ended with exit status ${status}.`);
}

// Carrying actions and tools to an instance that cannot fetch them.

import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Command, Option } from "commander";
import * as v from "valibot";
import { findTool, type Tool } from "../../runner/tool-cache.ts";
import { exportBundle, type Need } from "../actions/bundle/export.ts";
import { readBundle } from "../actions/bundle/format.ts";
import { importBundle } from "../actions/bundle/import.ts";
import { type Files, usesOf } from "../actions/nesting.ts";
import { Pairs } from "../common/fields.ts";
import { refuse } from "../common/refusal.ts";
import { validate } from "../common/validate.ts";
import { count, quote } from "../common/words.ts";
import { shortName } from "../git/refs.ts";
import { findWorkingTree } from "../git/snapshot.ts";
import { openApp } from "../store/app.ts";
import { parseWorkflow } from "../workflow/parse.ts";
import { formatProblem } from "../workflow/problem.ts";
import { parseActionReference, parseWorkflowReference } from "../workflow/references.ts";
import { collect, dataOption, example } from "./options.ts";
import { type JsonOption, jsonOption, print } from "./output.ts";
import { toolCacheOption } from "./tools.ts";
import { readWorkflowFile, repositoryWorkflows, yamlFiles } from "./workflow-files.ts";

export function define(program: Command): void {
  const actions = program.command("actions").description("Carry actions and tools across an air gap");
  actions
    .command("export [path...]")
    .description("Write every action that the workflows need, nested ones too, to one checksummed file")
    .requiredOption("--out <file>", "the file to write")
    .addOption(
      new Option("--actions-host <host>", "where owner/name is, such as github.com").env("REVIEWOS_ACTIONS_HOST"),
    )
    .option("--actions-origin <host=url>", "fetch a host's repositories from URL/owner/name", collect)
    .option("--action <owner/name@ref>", "an action to add, whether or not a workflow uses it", collect)
    .option("--local-owner <name>", "an owner whose actions are on the instance, and are not fetched", collect)
    .option("--tool <name@version[/arch]>", "an entry of the tool cache to add", collect)
    .addOption(toolCacheOption("where --tool looks"))
    .addOption(jsonOption())
    .addHelpText(
      "after",
      example("actions export ./app ./site --actions-host github.com --tool node@20.20.2 --out actions.tar"),
    )
    .action(exportActions);
  actions
    .command("import <file>")
    .description("Load an exported file into an instance, whether or not the server is running")
    .addOption(dataOption())
    .addOption(jsonOption())
    .addHelpText("after", example("actions import actions.tar"))
    .action(importActions);
}

type ExportOptions = JsonOption & {
  out: string;
  actionsHost?: string;
  actionsOrigin?: string[];
  action?: string[];
  localOwner?: string[];
  tool?: string[];
  toolCache: string;
};

async function exportActions(paths: string[], options: ExportOptions): Promise<void> {
  const { out, action: extras = [], tool = [] } = options;
  const { origin } = validate(v.object({ origin: Pairs }), { origin: options.actionsOrigin ?? [] });
  for (const uses of extras.filter((text) => parseActionReference(text)?.kind !== "remote")) {
    refuse("invalid", `${quote(uses)} is not an action. Write it as owner/name@ref.`);
  }
  const given = paths.length + extras.length + tool.length > 0 ? paths : ["."];
  const needs = (await Promise.all(given.map((path) => needsAt(path, options)))).flat();
  const tools = tool.map((wanted) => findTool(options.toolCache, wanted));

  const exported = new Map<string, string>();
  const local = new Set<string>();
  const sha256 = await exportBundle(out, {
    hosts: { actions_host: options.actionsHost, actions_origin: origin },
    needs: [...needs, { uses: extras, workspace: filesIn("."), localOwners: [] }],
    tools,
    onAction(uses, sha) {
      if (!exported.has(uses) && !options.json) console.log(`${uses} is commit ${sha}`);
      exported.set(uses, sha);
    },
    onLocalAction: (repository) => local.add(repository),
  });
  for (const repository of local) {
    console.error(`${repository} is left out as the instance's own. Push it there, and export its folder too.`);
  }
  const actions = [...exported].map(([uses, sha]) => ({ uses, sha }));
  const contents = `${count(actions.length, "action")} and ${count(tools.length, "tool")}`;
  const text = `Wrote ${contents} to ${out}\nChecksum ${sha256}`;
  print({ data: { file: out, sha256, actions, tools: tools.map(describeTool) }, text }, options);
}

function describeTool({ name, version, arch }: Tool): Tool {
  return { name, version, arch };
}

/** A path is a workflow file, a folder of them, a repository, or an action's folder. */
async function needsAt(path: string, { actionsHost, localOwner = [] }: ExportOptions): Promise<Need[]> {
  const isAction = ["action.yml", "action.yaml"].some((name) => existsSync(join(path, name)));
  const workflows = isAction ? repositoryWorkflows(path) : workflowsAt(path);
  const needs = await Promise.all(workflows.map(needsOf));
  if (isAction) needs.push({ uses: ["./"], workspace: filesIn(path) });
  const localOwners = [...localOwner, ...(await ownerOffHost(path, actionsHost))].map((name) => name.toLowerCase());
  return needs.map((need) => ({ ...need, localOwners }));
}

/** The owner in the clone's origin, unless that is the actions host, where the owner's name is theirs. */
async function ownerOffHost(path: string, actionsHost = ""): Promise<string[]> {
  const folder = resolve(statSync(path).isDirectory() ? path : dirname(path));
  const { originUrl } = await findWorkingTree(folder);
  const [, host, owner] = /^(?:\w+:\/\/)?(?:[^/]*@)?([\w.-]+)(?::\d+)?[:/]([\w-]+)\/[^/]+\/?$/.exec(originUrl) ?? [];
  return owner && host?.toLowerCase() !== actionsHost.toLowerCase().split(":")[0] ? [owner] : [];
}

function workflowsAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const own = repositoryWorkflows(path);
  const files = own.length > 0 ? own : yamlFiles(path);
  return files.length > 0 ? files : refuse("invalid", `${path} holds no workflows.`);
}

async function needsOf(path: string): Promise<Omit<Need, "localOwners">> {
  const { definition, errors } = parseWorkflow(await readWorkflowFile(path));
  if (!definition) refuse("conflict", errors.map((problem) => formatProblem(path, problem)).join("\n\n"));
  for (const job of Object.values(definition.jobs)) {
    if (!("uses" in job)) continue;
    const isElsewhere = parseWorkflowReference(job.uses)?.kind === "remote";
    if (isElsewhere) {
      console.error(`${path} calls ${job.uses}. Push that repository to the instance, and export it too.`);
    }
  }
  const [, root = "."] = /^(.*)\/\.(?:github|reviewos)\/workflows\/[^/]+$/.exec(resolve(path)) ?? [];
  return { uses: usesOf(definition), workspace: filesIn(root) };
}

function filesIn(root: string): Files {
  return {
    id: root,
    read: (path) =>
      Bun.file(join(root, path))
        .text()
        .catch(() => undefined),
  };
}

async function importActions(file: string, options: JsonOption & { data: string }): Promise<void> {
  const bundle = await readBundle(file);
  const app = openApp(options.data);
  await importBundle(app, bundle);
  app.db.close();

  const repositories = bundle.repositories.map(({ host, repository, refs }) => {
    return { host, repository, refs: Object.keys(refs).map(shortName) };
  });
  const tools = bundle.tools.map(describeTool);
  const lines = [
    ...repositories.map(({ host, repository, refs }) => `Imported ${host}/${repository} at ${refs.join(", ")}`),
    ...tools.map(({ name, version, arch }) => `Imported ${name} ${version} for ${arch}`),
    `Checksum ${bundle.sha256}`,
  ];
  print({ data: { sha256: bundle.sha256, repositories, tools }, text: lines.join("\n") }, options);
}

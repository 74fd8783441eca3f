// Locking actions, and carrying them and tools to an instance that cannot fetch them.
import type { Command } from "commander";
import { findTool, type Tool } from "../../runner/tool-cache.ts";
import { exportBundle } from "../actions/bundle/export.ts";
import { readBundle } from "../actions/bundle/format.ts";
import { importBundle } from "../actions/bundle/import.ts";
import { refuse } from "../common/refusal.ts";
import { count, quote } from "../common/words.ts";
import { shortName } from "../git/refs.ts";
import { openApp } from "../store/app.ts";
import { parseActionReference } from "../workflow/references.ts";
import { defineLock } from "./actions/lock.ts";
import { addSourceOptions, filesIn, hostsOf, needsAt, type SourceOptions } from "./actions/needs.ts";
import { collect, dataOption, example } from "./options.ts";
import { type JsonOption, jsonOption, print } from "./output.ts";
import { toolCacheOption } from "./tools.ts";

export function define(program: Command): void {
  const actions = program.command("actions").description("Lock actions, and carry them and tools across an air gap");
  defineLock(actions);
  addSourceOptions(actions.command("export [path...]"))
    .description("Write every action that the workflows need, nested ones too, to one checksummed file")
    .requiredOption("--out <file>", "the file to write")
    .option("--action <owner/name@ref>", "an action to add, whether or not a workflow uses it", collect)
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

type ExportOptions = JsonOption &
  SourceOptions & {
    out: string;
    action?: string[];
    tool?: string[];
    toolCache: string;
  };

async function exportActions(paths: string[], options: ExportOptions): Promise<void> {
  const { out, action: extras = [], tool = [] } = options;
  for (const uses of extras.filter((text) => parseActionReference(text)?.kind !== "remote")) {
    refuse("invalid", `${quote(uses)} is not an action. Write it as owner/name@ref.`);
  }
  const given = paths.length + extras.length + tool.length > 0 ? paths : ["."];
  const needs = (await Promise.all(given.map((path) => needsAt(path, options)))).flat();
  const tools = tool.map((wanted) => findTool(options.toolCache, wanted));

  const exported = new Map<string, string>();
  const local = new Set<string>();
  const sha256 = await exportBundle(out, {
    hosts: hostsOf(options),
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

async function importActions(file: string, options: JsonOption & { data: string }): Promise<void> {
  const bundle = await readBundle(file);
  const app = openApp(options.data);
  await importBundle(app, bundle);
  app.db.close();

  const repositories = bundle.repositories.map(({ host, repository, refs }) => {
    return {
      host,
      repository,
      refs: [...new Set(Object.keys(refs).map((ref) => shortName(ref).replace(/^refs\/(pinned|vouched)\//, "")))],
    };
  });
  const tools = bundle.tools.map(describeTool);
  const lines = [
    ...repositories.map(({ host, repository, refs }) => `Imported ${host}/${repository} at ${refs.join(", ")}`),
    ...tools.map(({ name, version, arch }) => `Imported ${name} ${version} for ${arch}`),
    `Checksum ${bundle.sha256}`,
  ];
  print({ data: { sha256: bundle.sha256, repositories, tools }, text: lines.join("\n") }, options);
}

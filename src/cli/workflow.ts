import type { Command } from "commander";
import type { WorkflowSummary } from "../operations/workflows/workflows.ts";
import { type Action, plainCommands, repositoryCommands } from "./client/commands.ts";
import { harmless, table } from "./terminal.ts";

const WORKFLOWS = "/api/repos/workflows";

export function define(program: Command): void {
  const workflow = program.command("workflow").description("List workflows, and build them from TypeScript");
  const local = plainCommands(workflow);
  const remote = repositoryCommands(workflow);

  local(
    "build [programs...]",
    "Write programs as ordinary YAML. With none named, every *.workflow.ts among the workflows",
    "build .github/workflows/ci.workflow.ts",
    async (...given) => (await import("./workflow/build.ts")).build(...given),
  )
    .option("--out <file>", "where the YAML goes, or - for standard output (default: NAME.yml among the workflows)")
    .option("--check", "write nothing, and exit 1 if the YAML is stale");

  local("schema", "Print the JSON Schema of workflow files, for editors", "schema > workflow.schema.json", async () => {
    const data = (await import("../workflow/schema/json-schema.ts")).workflowJsonSchema();
    return { data, text: JSON.stringify(data) };
  });

  remote("list", "List a repository's workflows", "list", list);
  remote("enable <workflow>", "Let a workflow start runs again", "enable nightly.yml", switching("enable"));
  remote("disable <workflow>", "Keep a workflow from starting runs", "disable nightly.yml", switching("disable"));
}

const list: Action = async (client) => {
  const data = await client.get<{ workflows: WorkflowSummary[] }>(WORKFLOWS);
  const rows = data.workflows.map(({ name, state, path, events }) => [name, state, path, events.join(", ")]);
  return { data, text: harmless(table(rows)) || "No workflows. Push one in .github/workflows." };
};

function switching(verb: "enable" | "disable"): Action {
  return async (client, _options, workflow) => {
    return { data: await client.post(`${WORKFLOWS}/${verb}`, { workflow }), text: `${workflow} is ${verb}d.` };
  };
}

import type { Command } from "commander";
import type { RunSettingsInForce, WorkflowSummary } from "../operations/workflows/workflows.ts";
import { ApiClient, addConnectionOptions, RepositoryClient } from "./api-client.ts";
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
  const token = local(
    "default-token [read|write|unset]",
    "Show or choose the token of jobs that have no permissions written",
    "default-token write",
    defaultToken,
  ).option("--owner <name>", "for all of an owner's repositories, which its read binds");
  addConnectionOptions(token);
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

const defaultToken: Action<undefined> = async (_none, options, choice?: string) => {
  const { owner } = options;
  const client = await (owner ? ApiClient : RepositoryClient).connect(options);
  const fields = owner ? { owner } : {};
  const route = owner ? "/api/workflows/settings" : `${WORKFLOWS}/settings`;
  const data: Partial<RunSettingsInForce> = await (choice
    ? client.post(route, { ...fields, default_token: choice })
    : client.get(route, fields));
  return { data, text: data.token_in_force ?? data.settings?.default_token ?? "" };
};

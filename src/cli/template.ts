import { parse } from "node:path";
import type { Command } from "commander";
import { shortSha } from "../common/words.ts";
import type { Applied } from "../forge/templates.ts";
import type { TemplateList } from "../operations/workflows/templates.ts";
import type { ApiClient } from "./api-client.ts";
import { type Action, repositoryCommands, serverCommands } from "./client/commands.ts";
import { harmless, table } from "./terminal.ts";

export function define(program: Command): void {
  const template = program.command("template").description("Offer workflows to all of an owner's repositories");
  const forOwner = serverCommands(template);
  const forRepository = repositoryCommands(template);

  forOwner("publish <owner> <file>", "Check a workflow, and publish it as a template", "publish acme ci.yml", publish)
    .option("--name <name>", "its name (default: the file's)")
    .option("-d, --description <text>", "what it is for");
  forOwner("delete <owner> <name>", "Withdraw a template", "delete acme ci", withdraw);

  forRepository("list", "List the templates that a repository is offered", "list", list);
  forRepository("apply <name>", "Commit a template to a repository", "apply ci --branch add-ci", apply)
    .option("-b, --branch <name>", "the branch, which is created if need be (default: the default branch)")
    .option("--overwrite", "replace a workflow of the same name");
}

const publish: Action<ApiClient> = async (client, { description, ...options }, owner, file) => {
  const name = options.name ?? parse(file).name;
  const text = await Bun.file(file).text();
  const data = await client.post<{ warnings: string[] }>("/api/templates", { owner, name, description, text });
  return { data, text: [...data.warnings, `Published ${name} for ${owner}.`].join("\n\n") };
};

const withdraw: Action<ApiClient> = async (client, _options, owner, name) => {
  return { data: await client.post("/api/templates/delete", { owner, name }), text: `Withdrew ${name}.` };
};

const list: Action = async (client) => {
  const data = await client.get<TemplateList>("/api/repos/templates");
  const rows = data.templates.map(({ name, description }) => [name, harmless(description)]);
  return { data, text: table(rows) || "No templates. An owner adds one with: reviewos template publish" };
};

const apply: Action = async (client, { branch, overwrite }, name) => {
  const data = await client.post<Applied>("/api/repos/templates/apply", { name, branch, overwrite });
  const { path, commit } = data;
  return { data, text: commit ? `Committed ${path} as ${shortSha(commit)}.` : `${path} is already the same.` };
};

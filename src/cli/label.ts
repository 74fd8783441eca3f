import type { Command } from "commander";
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { LabelSummary } from "../operations/issues/shapes.ts";
import type { RepositoryClient } from "./api-client.ts";
import { type Action, repositoryCommands } from "./client/commands.ts";
import { requireSomeChange } from "./client/text.ts";
import type { Printed } from "./output.ts";
import { harmless, table } from "./terminal.ts";

const LABELS = "/api/repos/labels";

export function define(program: Command): void {
  const command = repositoryCommands(
    program.command("label").description("Work on the labels of issues and pull requests"),
  );
  const withDetails = (declared: Command): Command => {
    return declared.option("-c, --colour <hex>", "six hex digits").option("-d, --description <text>", "what it means");
  };

  command("list", "List the labels", "list", list);
  withDetails(command("create <name>", "Create a label", "create bug --colour d9485f", create));
  withDetails(command("edit <name>", "Change or rename a label", "edit bug --name defect", edit)).option(
    "-n, --name <name>",
    "its new name",
  );
  command("delete <name>", "Delete a label, from every issue and pull request too", "delete wontfix", remove);
}

const list: Action = async (client) => {
  const data = await client.get<{ labels: LabelSummary[] }>(LABELS);
  const rows = data.labels.map(({ name, colour, description }) => [name, `#${colour}`, description].map(harmless));
  return { data, text: table(rows) || "There are no labels." };
};

async function save(client: RepositoryClient, fields: object): Promise<Printed> {
  const data = await client.post<{ label: LabelSummary }>(LABELS, fields);
  return { data, text: harmless(`Saved the label ${quote(data.label.name)}.`) };
}

/** The API's one route would both create and change, which would hide a slip in the name. */
async function exists(client: RepositoryClient, wanted = ""): Promise<boolean> {
  const { labels } = await client.get<{ labels: LabelSummary[] }>(LABELS);
  return labels.some(({ name }) => name.toLowerCase() === wanted.toLowerCase());
}

const create: Action = async (client, { colour, description }, name = "") => {
  if (await exists(client, name)) refuse("conflict", `There is already a label ${quote(name)}. Use label edit.`);
  return save(client, { name, colour, description });
};

const edit: Action = async (client, { name: new_name, colour, description }, name = "") => {
  requireSomeChange({ new_name, colour, description });
  if (!(await exists(client, name))) refuse("not_found", `There is no label ${quote(name)}.`);
  return save(client, { name, new_name, colour, description });
};

const remove: Action = async (client, _options, name = "") => {
  return { data: await client.post(`${LABELS}/delete`, { name }), text: `Deleted the label ${quote(name)}.` };
};

import type { Command } from "commander";
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { MilestoneSummary } from "../operations/issues/shapes.ts";
import type { RepositoryClient } from "./api-client.ts";
import { type Action, repositoryCommands } from "./client/commands.ts";
import { requireSomeChange } from "./client/text.ts";
import { limitOption } from "./options.ts";
import type { Printed } from "./output.ts";
import { harmless, table } from "./terminal.ts";

const MILESTONES = "/api/repos/milestones";

export function define(program: Command): void {
  const command = repositoryCommands(program.command("milestone").description("Work on milestones"));
  const withDetails = (declared: Command): Command => {
    return declared
      .option("--due <date>", "when it is due, or empty for never")
      .option("-d, --description <text>", "what it is for");
  };

  command("list", "List milestones, the soonest due first", "list --state all", list)
    .option("-s, --state <state>", "open, closed or all", "open")
    .addOption(limitOption());
  withDetails(command("create <title>", "Create a milestone", "create 2.0 --due 2030-01-31", create));
  withDetails(command("edit <title>", "Change a milestone", "edit 2.0 --due 2030-02-28", edit)).option(
    "-t, --title <text>",
    "its new title",
  );
  command("close <title>", "Close a milestone", "close 2.0", setState("closed"));
  command("reopen <title>", "Reopen a milestone", "reopen 2.0", setState("open"));
  command("delete <title>", "Delete a milestone. Its issues stay", "delete 2.0", remove);
}

async function numberOf(client: RepositoryClient, wanted = ""): Promise<number> {
  const all = await client.list<MilestoneSummary>(MILESTONES, "milestones", { state: "all" });
  const found = all.find(({ title }) => title.toLowerCase() === wanted.toLowerCase());
  return found?.number ?? refuse("not_found", `There is no milestone ${quote(wanted)}.`);
}

async function save(client: RepositoryClient, path: string, fields: object, outcome = ""): Promise<Printed> {
  const data = await client.post<{ milestone: MilestoneSummary }>(MILESTONES + path, fields);
  return { data, text: data.milestone.url + outcome };
}

const list: Action = async (client, { state, limit }) => {
  const milestones = await client.list<MilestoneSummary>(MILESTONES, "milestones", { state }, Number(limit));
  const rows = milestones.map(({ title, state, due_on, open_issues: open, closed_issues: closed }) => {
    return [harmless(title), state, `${closed} of ${open + closed} closed`, due_on ? `due ${due_on.slice(0, 10)}` : ""];
  });
  return { data: { milestones }, text: table(rows) || "No milestone matches." };
};

const create: Action = (client, { due: due_on, description }, title) =>
  save(client, "", { title, due_on, description });

const edit: Action = async (client, { title, due: due_on, description }, given) => {
  requireSomeChange({ title, due_on, description });
  return save(client, "/update", { number: await numberOf(client, given), title, due_on, description });
};

function setState(state: "open" | "closed"): Action {
  return async (client, _options, title) =>
    save(client, "/update", { number: await numberOf(client, title), state }, ` is ${state}.`);
}

const remove: Action = async (client, _options, title = "") => {
  const data = await client.post(`${MILESTONES}/delete`, { number: await numberOf(client, title) });
  return { data, text: `Deleted the milestone ${quote(title)}.` };
};

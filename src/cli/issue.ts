import { type Command, Option } from "commander";
import { HIDING_REASONS } from "../common/hiding-reasons.ts";
import { refuse } from "../common/refusal.ts";
import type { IssueSummary } from "../operations/issues/shapes.ts";
import type { listIssueTemplates } from "../operations/issues/templates.ts";
import type { OutputOf } from "../operations/operation.ts";
import type { RepositoryClient } from "./api-client.ts";
import { type Action, repositoryCommands, serverCommands } from "./client/commands.ts";
import { requireSomeChange, textOf, withText } from "./client/text.ts";
import { fetchIssue, ISSUES, list, numberIn, search, view, withOwnName } from "./issue/reading.ts";
import { limitOption } from "./options.ts";
import type { Printed } from "./output.ts";
import { harmless, table } from "./terminal.ts";

export function define(program: Command): void {
  const issue = program.command("issue").description("Work on issues");
  const command = repositoryCommands(issue);

  command("list", "List issues, newest first", 'list --search "cart empty no:assignee"', list)
    .option("-S, --search <query>", "only those with these words and qualifiers")
    .option("-s, --state <state>", "open, closed or all", "open")
    .option("-A, --author <user>", "only this user's")
    .option("-a, --assignee <user>", "only those assigned to this user")
    .option("-l, --label <names>", "only those with all of these labels", commaSeparated)
    .option("-m, --milestone <title>", "only those in this milestone")
    .addOption(limitOption());

  const searching = "Search the issues and pull requests of every repository";
  serverCommands(issue)("search <query...>", searching, "search timeout is:open org:acme", search).addOption(
    limitOption(),
  );

  command("view <number>", "Show an issue", "view 12 --comments", view).option(
    "-c, --comments",
    "with its comments and timeline",
  );

  withText(
    command("create", "Open an issue", 'create --title "The cart is empty" --label bug', create),
    "body",
    "b",
    "the description",
  )
    .requiredOption("-t, --title <text>", "the title")
    .option("-l, --label <names>", "labels, with commas between them", commaSeparated)
    .option("-a, --assignee <users>", "whom to assign, or @me", commaSeparated)
    .option("-m, --milestone <title>", "the milestone")
    .option("-T, --template <name>", "the template or form to use")
    .option("--answer <id=value>", "the answer to a field of the form; repeat it for several options", collectAnswer);

  command("templates", "List the templates and forms, and exit 1 if one has a problem", "templates", templates);

  withText(
    command("comment <number>", "Add a comment", 'comment 12 --body "Still there."', comment),
    "body",
    "b",
    "the comment",
  );

  command("hide-comment <id>", "Fold a comment away", "hide-comment 345 --reason outdated", hideComment).addOption(
    new Option("-r, --reason <reason>", "why").choices(HIDING_REASONS).default("outdated"),
  );
  command("unhide-comment <id>", "Show a hidden comment again", "unhide-comment 345", hideComment);

  withText(
    command("edit <number>", "Change an issue or pull request", "edit 12 --add-label bug", edit),
    "body",
    "b",
    "the description",
  )
    .option("-t, --title <text>", "the title")
    .option("--add-label <names>", "labels to add, with commas between them", commaSeparated)
    .option("--remove-label <names>", "labels to take off", commaSeparated)
    .option("--add-assignee <users>", "whom to assign, or @me", commaSeparated)
    .option("--remove-assignee <users>", "whom to unassign", commaSeparated)
    .option("-m, --milestone <title>", "the milestone")
    .addOption(new Option("--remove-milestone", "take it out of its milestone").conflicts("milestone"));

  command("close <number>", "Close an issue", 'close 12 --reason "not planned"', setState("closed"))
    .addOption(new Option("-r, --reason <reason>", "why").choices(["completed", "not planned"]))
    .option("-c, --comment <text>", "a comment to leave");
  command("reopen <number>", "Reopen an issue", "reopen 12", setState("open")).option(
    "-c, --comment <text>",
    "a comment to leave",
  );

  command(
    "lock <number>",
    "Lock a conversation, to those with write access",
    "lock 12 --reason spam",
    setLock("lock"),
  ).addOption(new Option("-r, --reason <reason>", "why").choices(["off-topic", "too heated", "resolved", "spam"]));
  command("unlock <number>", "Unlock a conversation", "unlock 12", setLock("unlock"));
}

function commaSeparated(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((name) => name.trim())].filter(Boolean);
}

function collectAnswer(pair: string, earlier: Record<string, string[]> = {}): Record<string, string[]> {
  const [, id, value = ""] = /^([\w-]+)=(.*)$/s.exec(pair) ?? [];
  if (!id) refuse("invalid", "--answer must be written as id=value.");
  return { ...earlier, [id]: [...(Object.hasOwn(earlier, id) ? (earlier[id] ?? []) : []), value] };
}

async function change(client: RepositoryClient, path: string, fields: object, outcome = ""): Promise<Printed> {
  const data = await client.post<{ issue: IssueSummary }>(ISSUES + path, fields);
  return { data, text: data.issue.url + outcome };
}

const create: Action = async (client, options) => {
  const { title, label: labels, milestone, template, answer: answers } = options;
  const assignees = await withOwnName(client, options.assignee);
  return change(client, "", {
    title,
    body: await textOf(options, "body"),
    labels,
    assignees,
    milestone,
    template,
    answers,
  });
};

const templates: Action = async (client) => {
  const data = await client.get<OutputOf<typeof listIssueTemplates>>(`${ISSUES}/templates`);
  if (data.problems.length > 0) process.exitCode = 1;
  const rows = data.templates.map(({ file, name, fields }) => {
    const asked = fields?.filter(({ type }) => type !== "markdown").map(({ id }) => id);
    return [file, name, asked ? `asks for ${asked.join(", ")}` : ""].map(harmless);
  });
  const problems = data.problems.map(({ message }) => harmless(message));
  return { data, text: [table(rows), ...problems].filter(Boolean).join("\n\n") || "There are no templates." };
};

const hideComment: Action = async (client, { reason }, id) => {
  const data = await client.post(`${ISSUES}/comments/hide`, { comment: id, reason });
  return { data, text: `Comment ${id} is ${reason ? `hidden as ${reason}` : "shown again"}.` };
};

const comment: Action = async (client, options, given) => {
  const body = (await textOf(options, "body")) ?? refuse("invalid", "Give the comment, with --body or --body-file.");
  const { number, url } = await fetchIssue(client, given);
  return { data: await client.post(`${ISSUES}/comments`, { number, body }), text: `Commented on ${url}` };
};

const edit: Action = async (client, options, given) => {
  const changes = {
    title: options.title,
    body: await textOf(options, "body"),
    add_labels: options.addLabel,
    remove_labels: options.removeLabel,
    add_assignees: await withOwnName(client, options.addAssignee),
    remove_assignees: await withOwnName(client, options.removeAssignee),
    milestone: options.removeMilestone ? null : options.milestone,
  };
  requireSomeChange(changes);
  return change(client, "/update", { number: numberIn(given), ...changes });
};

function setState(state: "open" | "closed"): Action {
  return (client, { reason, comment }, given) => {
    const state_reason = (reason as string | undefined)?.replace(" ", "_");
    return change(client, "/update", { number: numberIn(given), state, state_reason, comment }, ` is ${state}.`);
  };
}

function setLock(verb: "lock" | "unlock"): Action {
  return (client, { reason }, given) =>
    change(client, `/${verb}`, { number: numberIn(given), reason }, ` is ${verb}ed.`);
}

import { type Command, Option } from "commander";
import { messageOf, refuse } from "../common/refusal.ts";
import { allOf, count, shortSha } from "../common/words.ts";
import type { CoverageSummary } from "../operations/coverage/shapes.ts";
import type { PullSummary } from "../operations/issues/shapes.ts";
import type { OutputOf } from "../operations/operation.ts";
import type { listChecks } from "../operations/pulls/checks.ts";
import type { prepareProposal } from "../operations/pulls/pulls.ts";
import type { RepositoryClient } from "./api-client.ts";
import { type Action, repositoryCommands } from "./client/commands.ts";
import { credentialSettings, currentBranch, switchTo, userGit } from "./client/git.ts";
import { describeCoverage } from "./coverage/summary.ts";
import { limitOption } from "./options.ts";
import type { Printed } from "./output.ts";
import { defineBranchCommands, describeStack } from "./pr/branch.ts";
import { fetchPull, PULLS } from "./pr/fetch-pull.ts";
import { describeHeldRuns, describeMerging, describeObstacles, mergePull } from "./pr/merging.ts";
import { defineReviewing } from "./pr/reviewing.ts";
import { describeFindings, describeFixes, fetchFindings, fetchFixes } from "./pr/tool-results.ts";
import { printDiff, printVersions } from "./pr/versions.ts";
import { harmless, paint, stateLabel, table } from "./terminal.ts";

export function define(program: Command): void {
  const pr = program.command("pr").description("Work on pull requests. With no number, the current branch's");
  const command = repositoryCommands(pr);

  command("list", "List pull requests, newest first", "list --author ada", list)
    .option("-s, --state <state>", "open, closed or all", "open")
    .option("--author <user>", "only this user's")
    .option("--label <name>", "only those with this label")
    .option("-B, --base <branch>", "only those into this branch")
    .addOption(limitOption());

  command("view [number]", "Show a pull request, and what keeps it from merging", "view 7", view);

  command("create", "Open a pull request from a branch that is pushed", 'create --title "Round totals"', create)
    .option("-t, --title <text>", "the title (default: from its commits)")
    .option("-b, --body <text>", "the description")
    .option("-H, --head <branch>", "the branch, or owner:branch for a fork's (default: the current one)")
    .option("-B, --base <branch>", "where it is to be merged (default: the default branch)")
    .option("-d, --draft", "open it as a draft")
    .option("-r, --reviewer <names>", "ask these for a review, with commas between them");

  command("reviewers [number]", "Show or change who is asked for a review", "reviewers 7 --add ada,acme/web", reviewers)
    .option("--add <names>", "ask these users or teams, also those who have reviewed before")
    .option("--remove <names>", "withdraw the request to these");

  command("versions [number]", "List the heads that a pull request has had", "versions 7", versions);

  command("diff [number]", "Show the changes, or those between two versions", "diff 7 --since-review", diff)
    .addOption(new Option("--since-review", "only what the author changed since your last review").conflicts("from"))
    .option("--from <version>", "only what the author changed since this version")
    .option("--to <version>", "up to this version (default: the latest)")
    .option("--commit <sha>", "only what this commit changed")
    .option("-w, --ignore-whitespace", "leave out changes of white space")
    .option("--unviewed", "leave out the files that you have marked as viewed");

  command("checkout <number>", "Fetch a pull request's head, and switch to it", "checkout 7", checkout);

  command("checks [number]", "List a pull request's checks, and exit 1 unless they have passed", "checks 7", checks);

  defineReviewing(command);

  command("merge [number]", "Merge a pull request, or queue it where there is a queue", "merge 7 --squash", merge)
    .addOption(new Option("-s, --squash", "as one commit").conflicts("rebase"))
    .option("-r, --rebase", "as its own commits, on top of the base")
    .addOption(
      new Option("-m, --merge", "with a merge commit (default: the first method that is allowed)").conflicts([
        "squash",
        "rebase",
      ]),
    )
    .addOption(new Option("--bypass", "without meeting the rules that you may bypass").conflicts("auto"))
    .addOption(new Option("-d, --delete-branch", "and then delete its branch").conflicts("auto"))
    .option("--auto", "as soon as its requirements are met")
    .addOption(
      new Option("--disable-auto", "turn that off again").conflicts([
        "auto",
        "merge",
        "squash",
        "rebase",
        "bypass",
        "deleteBranch",
      ]),
    );

  defineBranchCommands(command, fetchPull);

  command("close [number]", "Close a pull request without merging it", "close 7", close);
  command("reopen <number>", "Reopen a pull request", "reopen 7", reopen).option("-B, --base <branch>", "on this base");

  command("ready [number]", "Mark a draft as ready for review", "ready 7", ready).option("--undo", "make it a draft");

  command("edit [number]", "Change a pull request's title, description or base", "edit 7 --base main", edit)
    .option("-t, --title <text>", "the title")
    .option("-b, --body <text>", "the description")
    .option("-B, --base <branch>", "where it is to be merged");
}

function standingOf({ merged_at, state, draft }: PullSummary): string {
  if (merged_at) return paint("magenta", "merged");
  if (state === "closed") return paint("red", "closed");
  return draft ? paint("gray", "draft") : paint("green", "open");
}

const list: Action = async (client, { state, author, label, base, limit }) => {
  const pulls = await client.list<PullSummary>(PULLS, "pulls", { state, author, label, base }, Number(limit));
  const rows = pulls.map((pull) => {
    return [`#${pull.number}`, standingOf(pull), ...[pull.title.slice(0, 60), pull.head, pull.author].map(harmless)];
  });
  return { data: { pulls }, text: table(rows) || "No pull request matches." };
};

const view: Action = async (client, _options, number) => {
  const pull = await fetchPull(client, number);
  const size = `${count(pull.commits, "commit")}, ${count(pull.changed_files, "file")}`;
  const details = [
    `${pull.author}: ${pull.head} into ${pull.base}. ${size}, +${pull.additions} -${pull.deletions}`,
    pull.body.trim() && `\n${pull.body.trim()}\n`,
    ...(pull.state === "open"
      ? [waitingFor(pull), describeObstacles(pull), await describeHeldRuns(client, pull), describeMerging(pull)]
      : []),
    describeStack(pull),
    pull.url,
  ];
  const heading = `${standingOf(pull)}  ${harmless(`#${pull.number} ${pull.title}`)}`;
  return { data: { pull }, text: `${heading}\n${harmless(details.filter(Boolean).join("\n"))}` };
};

const create: Action = async (client, { title, body, base, draft, reviewer, ...options }) => {
  const head = options.head ?? (await currentBranch());
  const suggested = title ? {} : await client.get<OutputOf<typeof prepareProposal>>(`${PULLS}/new`, { head });
  const text = { ...suggested, ...(title ? { title } : {}), ...(body ? { body } : {}) };
  const data = await client.post<{ pull: PullSummary }>(PULLS, { ...text, head, base, draft });
  if (!reviewer) return { data, text: data.pull.url };
  const asked = await client.post(`${PULLS}/reviewers`, { number: data.pull.number, add: reviewer }).catch((error) => {
    return refuse("invalid", `${data.pull.url} is open, but nobody was asked to review it. ${messageOf(error)}`);
  });
  return { data: asked, text: data.pull.url };
};

const reviewers: Action = async (client, { add, remove }, given) => {
  const found = await fetchPull(client, given);
  const change = { number: found.number, add, remove };
  const { pull } =
    add || remove ? await client.post<{ pull: PullSummary }>(`${PULLS}/reviewers`, change) : { pull: found };
  return { data: { pull }, text: waitingFor(pull) || "Nobody is being waited for." };
};

function waitingFor({ requested_reviewers: names }: PullSummary): string {
  return names.length > 0 ? `Waiting for a review from ${allOf(names)}.` : "";
}

const versions: Action = async (client, _options, given) =>
  printVersions(client, (await fetchPull(client, given)).number);

const diff: Action = async (client, options, given) =>
  printDiff(client, (await fetchPull(client, given)).number, options);

const checkout: Action = async (client, _options, number) => {
  const pull = await fetchPull(client, number);
  // A stranger chose a fork's branch name, which may well be "main".
  const branch = pull.from_fork ? `pull/${pull.number}` : pull.head;
  const source = [`${client.url}/${client.fullName}.git`, `refs/pull/${pull.number}/head`];
  await userGit([...credentialSettings(client.url), "fetch", "--quiet", "--", ...source], client.environment);
  await switchTo(branch, "FETCH_HEAD");
  return { data: { pull, branch }, text: harmless(`On ${branch}, which has #${pull.number}: ${pull.title}`) };
};

const checks: Action = async (client, _options, number) => {
  const found = await fetchPull(client, number);
  const { head_sha: sha, number: pull } = found;
  const data = await client.get<OutputOf<typeof listChecks>>("/api/repos/checks", { sha, pull });
  if (data.state !== "succeeded") process.exitCode = 1;
  const rows = data.checks.map(({ state, name, description, url }) => {
    return [stateLabel(state), ...[name, description ?? "", url ?? ""].map(harmless)];
  });
  const listed = table(rows) || `Nothing has reported on ${shortSha(sha)}.`;
  const [findings, fixes, coverage] = await Promise.all([
    fetchFindings(client, pull),
    fetchFixes(client, pull),
    client.get<CoverageSummary>("/api/repos/coverage", { pull }),
  ]);
  const paragraphs = [
    [listed, harmless(await describeHeldRuns(client, found))].filter(Boolean).join("\n"),
    harmless(found.obstacles.join("\n")),
    describeFindings(findings),
    describeFixes(fixes, pull),
    coverage.project && harmless(describeCoverage(coverage)),
  ];
  return { data: { ...data, findings, fixes, coverage }, text: paragraphs.filter(Boolean).join("\n\n") };
};

const merge: Action = async (client, options, given) => mergePull(client, await fetchPull(client, given), options);

async function update(client: RepositoryClient, given: string | undefined, changes: object): Promise<Printed> {
  const { number } = await fetchPull(client, given);
  const data = await client.post<{ pull: PullSummary }>(`${PULLS}/update`, { number, ...changes });
  const { url, state, draft } = data.pull;
  return { data, text: `${url} is ${state === "open" && draft ? "a draft" : state}.` };
}

const close: Action = (client, _options, given) => update(client, given, { state: "closed" });
const reopen: Action = (client, { base }, given) => update(client, given, { state: "open", base });
const ready: Action = (client, { undo }, given) => update(client, given, { draft: Boolean(undo) });

const edit: Action = (client, { title, body, base }, given) => {
  if ((title ?? body ?? base) === undefined) refuse("invalid", "Say what to change: --title, --body or --base.");
  return update(client, given, { title, body, base });
};

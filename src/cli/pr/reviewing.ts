// Reviewing from the terminal: comments on lines, a pending review, threads and suggestions.

import { InvalidArgumentError, Option } from "commander";
import { refuse } from "../../common/refusal.ts";
import { findSuggestionBlock, writeSuggestionBlock } from "../../common/suggestion-block.ts";
import { count, shortSha } from "../../common/words.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { listReviews } from "../../operations/pulls/reviews.ts";
import type { RepositoryClient } from "../api-client.ts";
import { withAttachments } from "../client/attachments.ts";
import type { Action, Declare, Options } from "../client/commands.ts";
import { fetchPull, PULLS } from "./fetch-pull.ts";
import { describeThreads } from "./threads.ts";
import { fetchFixes } from "./tool-results.ts";

type Reviews = OutputOf<typeof listReviews>;
type Lines = { start_line: number; line: number };

export function defineReviewing(command: Declare<RepositoryClient>): void {
  command(
    "review [number]",
    "Review a pull request, sending your pending comments with it",
    "review 7 --approve",
    review,
  )
    .addOption(new Option("-a, --approve", "approve it").conflicts("requestChanges"))
    .option("-r, --request-changes", "ask for changes")
    .option("-b, --body <text>", "what you have to say")
    .addOption(
      new Option("--discard", "delete your pending comments, and send nothing").conflicts([
        "approve",
        "requestChanges",
        "body",
      ]),
    );

  const example = 'comment 7 --path cart.js --line 12-14 --body "Round first." --pending';
  command("comment [number]", "Comment in the conversation, on a file or its lines, or in a thread", example, comment)
    .option("-b, --body <text>", "the comment")
    .option("--attach <files...>", "upload these, and show them after the text")
    .option("--path <file>", "comment on this file of the diff")
    .option("--line <lines>", "on this line of it, or this range, such as 12-14", readLines)
    .option("--old", "count the lines in the old version of the file")
    .addOption(new Option("--suggest <text>", "suggest this text in place of those lines").conflicts("old"))
    .addOption(new Option("--reply <thread>", "reply in this thread").conflicts(["path", "line", "old"]))
    .option("--pending", "keep it to yourself until you send your review");

  command("threads [number]", "Show the threads on the diff, and your pending comments", "threads 7", threads).option(
    "--all",
    "also those that are resolved",
  );

  command("resolve [number]", "Resolve a thread", "resolve 7 --thread 31", resolve)
    .requiredOption("--thread <id>", "the thread, as `pr threads` numbers it")
    .option("--undo", "open it again");

  command("apply [number]", "Commit suggested changes to the branch, as one commit", "apply 7 --comment 40 41", apply)
    .addOption(new Option("--comment <ids...>", "the suggestions, as `pr threads` numbers them").conflicts("all"))
    .option("--all", "every suggestion in a thread that is neither resolved nor outdated")
    .addOption(new Option("--fix <ids...>", "what tools suggest, as `pr checks` numbers it").conflicts("allFixes"))
    .option("--all-fixes", "all that tools suggest, but for any that overlap an earlier one")
    .option("-m, --message <text>", "the commit's message");

  command("viewed [number]", "Mark files as viewed until they change", "viewed 7 --path cart.js", viewed)
    .requiredOption("--path <files...>", "the files")
    .option("--undo", "take the marks off");
}

function readLines(text: string): Lines {
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  if (!first) throw new InvalidArgumentError("Give a line's number, or a range such as 12-14.");
  return { start_line: Number(first), line: Number(last) };
}

const review: Action = async (client, { approve, requestChanges, body, discard }, given) => {
  const { number, head_sha: sha, base, url } = await fetchPull(client, given);
  const { pending } = await client.get<Reviews>(`${PULLS}/reviews`, { number });
  if (discard) {
    const data = await client.post(`${PULLS}/pending/delete`, { number });
    return { data, text: `Discarded ${count(pending.length, "pending comment")}.` };
  }
  let verdict = "commented";
  if (approve) verdict = "approved";
  if (requestChanges) verdict = "changes_requested";
  const data = await client.post(`${PULLS}/reviews`, { number, verdict, body, sha, base, pending: true });
  return { data, text: `Reviewed ${url}${pending.length > 0 ? ` with ${count(pending.length, "comment")}` : ""}` };
};

const comment: Action = async (client, options, given) => {
  const { path, line, old, reply, pending, suggest } = options;
  checkCommentOptions(options);
  const { number, head_sha: sha, url } = await fetchPull(client, given);
  const lines = String(suggest).replace(/\r?\n$/, "");
  const suggestion = suggest !== undefined && writeSuggestionBlock(lines ? lines.split(/\r?\n/) : []);
  const body = await withAttachments(client, [options.body, suggestion].filter(Boolean).join("\n\n"), options.attach);
  const onDiff = `${PULLS}/${pending ? "pending" : "threads"}`;

  let data: unknown;
  if (reply) data = await client.post(`${onDiff}/reply`, { number, thread: reply, body });
  else if (path)
    data = await client.post(onDiff, { number, path, ...(line as Lines), side: old ? "LEFT" : "RIGHT", sha, body });
  else data = await client.post("/api/repos/issues/comments", { number, body });
  return {
    data,
    text: pending ? `Kept for your review. Send it with: reviewos pr review ${number}` : `Commented on ${url}`,
  };
};

function checkCommentOptions({ body, attach, path, line, old, reply, pending, suggest }: Options): void {
  if (!body && !attach && suggest === undefined) refuse("invalid", "Give --body, --suggest or --attach.");
  if (line && !path) refuse("invalid", "--line needs --path.");
  if (old && !line) refuse("invalid", "--old needs --line.");
  if (suggest !== undefined && !line && !reply) refuse("invalid", "--suggest needs --path and --line, or --reply.");
  if (pending && !path && !reply) refuse("invalid", "--pending needs --path or --reply.");
}

const threads: Action = async (client, { all }, given) => {
  const { number } = await fetchPull(client, given);
  const found = await client.get<Reviews>(`${PULLS}/reviews`, { number });
  const isWanted = ({ id, resolved_by }: Reviews["threads"][number]): boolean => {
    return all === true || !resolved_by || found.pending.some(({ thread }) => thread === id);
  };
  const data = { threads: found.threads.filter(isWanted), pending: found.pending };
  return {
    data,
    text: describeThreads(data.threads, data.pending) || `#${number} has no ${all ? "" : "open "}threads.`,
  };
};

const resolve: Action = async (client, { thread, undo }, given) => {
  const { number } = await fetchPull(client, given);
  const data = await client.post(`${PULLS}/threads/resolve`, { number, thread, resolved: !undo });
  return { data, text: `Thread ${thread} is ${undo ? "open" : "resolved"}.` };
};

const apply: Action = async (client, { comment: ids, all, fix, allFixes, message }, given) => {
  if (!ids && !all && !fix && !allFixes) {
    refuse("invalid", "Give --comment with the ids that `reviewos pr threads` shows, or --all, --fix or --all-fixes.");
  }
  const { number, head } = await fetchPull(client, given);
  const comments = all ? await openSuggestions(client, number) : ids;
  const fixes = allFixes ? await compatibleFixes(client, number) : fix;
  const data = await client.post<{ commit: string }>(`${PULLS}/suggestions/apply`, {
    number,
    comments,
    fixes,
    message,
  });
  return { data, text: `Committed ${shortSha(data.commit)} to ${head}. Pull it before you push again.` };
};

async function compatibleFixes(client: RepositoryClient, number: number): Promise<number[]> {
  const ids = (await fetchFixes(client, number)).fixes.filter(({ compatible }) => compatible).map(({ id }) => id);
  return ids.length > 0 ? ids : refuse("not_found", `No tool suggests a fix for #${number}.`);
}

async function openSuggestions(client: RepositoryClient, number: number): Promise<number[]> {
  const found = await client.get<Reviews>(`${PULLS}/reviews`, { number });
  const open = found.threads
    .filter(({ resolved_by, line, side, subject }) => !resolved_by && line && side === "RIGHT" && subject === "line")
    .flatMap(({ comments }) => comments.filter(({ body, applied_sha }) => !applied_sha && findSuggestionBlock(body)));
  return open.length > 0 ? open.map(({ id }) => id) : refuse("not_found", `#${number} has no suggestion to apply.`);
}

const viewed: Action = async (client, { path: given, undo }, wanted) => {
  const { number, head_sha: sha } = await fetchPull(client, wanted);
  const paths = given as string[];
  for (const path of paths) await client.post(`${PULLS}/viewed`, { number, path, sha, viewed: !undo });
  return { data: { paths, viewed: !undo }, text: `${undo ? "Unmarked" : "Marked"} ${count(paths.length, "file")}.` };
};

// `reviewos suggest`: what a formatter has changed in the checkout, as suggestions on the pull request.
import { existsSync } from "node:fs";
import type { Command } from "commander";
import { messageOf, refuse } from "../common/refusal.ts";
import { count, quote } from "../common/words.ts";
import { findWorkingTree } from "../git/snapshot.ts";
import { listUncommitted, uncommittedHunks } from "../git/uncommitted-changes.ts";
import type { FixReceipt } from "../operations/findings/receipts.ts";
import { type Edit, editOfHunk, MOST_FIXES, withinLimits } from "../results/fixes/edits.ts";
import { type Connection, RepositoryClient } from "./api-client.ts";
import { addSubjectOptions, callFromJob, findJobClient, findSubject, type Subject } from "./client/destination.ts";
import { type JsonOption, jsonOption, print } from "./output.ts";
import { harmless, warn } from "./terminal.ts";

type Options = Connection & Subject & JsonOption & { name?: string };

const MOST_NAMED = 50;

const EXAMPLES = `
Inside a job, no option and no permission is needed. Examples:
  ruff format . && reviewos suggest
  npx eslint --fix src; reviewos suggest --name eslint src`;

export function define(program: Command): void {
  addSubjectOptions(program.command("suggest [paths...]"))
    .description("Suggest the checkout's uncommitted changes on the pull request, and exit 1 if there are any")
    .option("--name <name>", "who suggests them (default: the job's name)")
    .addOption(jsonOption())
    .addHelpText("after", EXAMPLES)
    .action(suggest);
}

async function suggest(paths: string[], options: Options): Promise<void> {
  const { root, history } = await findWorkingTree(".");
  const sha = history?.head?.commit ?? refuse("invalid", "This folder is not in a git checkout that has a commit.");
  const files = await listUncommitted(paths);
  const unknown = files.length === 0 && paths.find((path) => !existsSync(path));
  if (unknown) refuse("invalid", `There is no file or folder ${quote(unknown)}.`);

  const edits: Edit[] = [];
  const unsuitable: string[] = [];
  for (const { path, isEdit } of files.slice(0, MOST_FIXES)) {
    const hunks = isEdit ? await uncommittedHunks(root, path) : [];
    for (const hunk of hunks) edits.push(editOfHunk(path, hunk));
    if (hunks.length === 0) unsuitable.push(path);
  }
  const changes = withinLimits(edits, (edit) => [edit]);
  const beyondLimits = edits.length - changes.length + Math.max(files.length - MOST_FIXES, 0);
  const fields = { name: options.name, changes, omitted: beyondLimits + unsuitable.length };
  // The exit status is about the code, whether or not the server could be told.
  const receipt = await send(options, sha, fields).catch((error) => {
    warn(`The suggestions were not recorded. ${messageOf(error)}`);
  });

  const lines = [
    ...files.slice(0, MOST_NAMED).map(({ path }) => {
      const own = edits.filter((edit) => edit.path === path).map(({ line }) => line);
      return own.length > 0
        ? `${path}:${own.join(", ")}`
        : `${path}: only changes to lines of UTF-8 text can be suggested`;
    }),
    files.length > MOST_NAMED && `and ${count(files.length - MOST_NAMED, "more file")}`,
    files.length === 0
      ? "Nothing to fix."
      : `${count(files.length, "file")} to fix.${receipt ? whereOffered(receipt) : ""}`,
    beyondLimits > 0 && `${count(beyondLimits, "change is", "changes are")} past the limits. Run the tool yourself.`,
    receipt?.secret && `${count(receipt.secret, "change holds", "changes hold")} a secret, and will not be shown.`,
  ];
  const data = { files: files.map(({ path }) => path), ...receipt };
  print({ data, text: harmless(lines.filter(Boolean).join("\n")) }, options);
  if (files.length > 0) process.exitCode = 1;
}

async function send(options: Options, sha: string, fields: object): Promise<FixReceipt> {
  const job = await findJobClient(options);
  if (job) return callFromJob(job, "fixes/report", { ...fields, sha });
  const client = await RepositoryClient.connect(options);
  return client.post("/api/repos/fixes/report", { ...fields, ...(await findSubject(options)) });
}

function whereOffered({ kept, pull, branch }: FixReceipt): string {
  const suggestions = count(kept, "suggestion is", "suggestions are");
  if (kept === 0) return "";
  if (pull) return ` ${suggestions} on pull request #${pull}.`;
  return branch ? ` ${suggestions} kept for a pull request from ${branch}, if it has one.` : "";
}

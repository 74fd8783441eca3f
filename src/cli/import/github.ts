// `reviewos import github`. GitHub's token stays on this machine, and the server needs no route to GitHub.

import { statSync } from "node:fs";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import * as v from "valibot";
import { CACHE_HOME } from "../../../runner/settings.ts";
import { Pairs } from "../../common/fields.ts";
import { Refusal, refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import { count, quote } from "../../common/words.ts";
import { BRANCHES } from "../../git/refs.ts";
import { GitHub, parseAddress } from "../../imports/github/source/api.ts";
import { Copy } from "../../imports/github/source/copy.ts";
import { readSettings } from "../../imports/github/source/settings.ts";
import { ApiClient, type RepositoryClient } from "../api-client.ts";
import type { Action, Options } from "../client/commands.ts";
import { readLogins } from "../client/logins.ts";
import type { Printed } from "../output.ts";
import { harmless, paint } from "../terminal.ts";
import * as moves from "./github-move.ts";
import { describeReport, filesInFolder, makeReport, type Report } from "./github-report.ts";
import { Progress } from "./progress.ts";

type ImportOptions = Options & { plan?: boolean; author?: string[] };

const Source = v.object({
  id: v.number(),
  name: v.string(),
  private: v.boolean(),
  description: v.nullish(v.string(), ""),
  default_branch: v.string(),
  clone_url: v.string(),
  owner: v.object({ type: v.string() }),
});
type Source = v.InferOutput<typeof Source>;

const LONGEST_DESCRIPTION = 350;

export const importGitHub: Action<undefined> = async (_client, given, source = ".") => {
  const options = given as ImportOptions;
  // A plan needs no server, and a clone's remote is GitHub, so one is asked only if the user has named it.
  const api = !options.plan || options.url || readLogins().length > 0 ? await ApiClient.connect(options) : undefined;

  if (statSync(source, { throwIfNoEntry: false })?.isDirectory()) {
    if (!options.plan) {
      refuse("invalid", "A clone has no issues or settings. Add --plan, or give its address on GitHub.");
    }
    const newName = await nameHere(options, api, source);
    return present(await makeReport(filesInFolder(source), newName, api, []), { added: {}, notes: [] });
  }

  const address =
    parseAddress(source) ?? refuse("invalid", `${quote(source)} is not a folder, owner/name, or a repository's URL.`);
  const progress = new Progress();
  const token = (process.env.GITHUB_TOKEN || process.env.GH_TOKEN)?.trim();
  const github = new GitHub(address, token, (line) => progress.say(line));
  const theirs = await github.get("", Source);
  const newName = await nameHere(options, api, theirs.name);
  if (options.plan || !api || !newName) return plan(github, theirs, newName, api);
  return carryOut(github, theirs, api, newName, validate(Pairs, options.author ?? []), progress);
};

/** By default it keeps its name, under the caller's account. */
async function nameHere(
  { repo }: ImportOptions,
  api: ApiClient | undefined,
  source: string,
): Promise<string | undefined> {
  if (repo && !/^[^/]+\/[^/]+$/.test(repo)) refuse("invalid", `${quote(repo)} is not written as owner/name.`);
  if (repo || !api) return repo;
  const { user } = await api.get<{ user: { name: string } }>("/api/user");
  return `${user.name}/${basename(resolve(source))}`;
}

async function plan(
  github: GitHub,
  theirs: Source,
  newName: string | undefined,
  api: ApiClient | undefined,
): Promise<Printed> {
  const { records, secrets, notes } = await readSettings(github, theirs.owner.type === "Organization");
  const copy = new Copy(await mkdtemp(join(tmpdir(), "reviewos-import-")), theirs.clone_url, github.token);
  try {
    const tip = (await copy.fetchTip(theirs.default_branch)).get(BRANCHES + theirs.default_branch);
    const report = await makeReport(await copy.filesAt(tip), newName, api, secrets);
    const amounts = Object.entries(records).map(([kind, all]) =>
      count(all.length, kind.replace("_", " ").slice(0, -1)),
    );
    return present(
      report,
      { added: {}, notes },
      `Nothing has moved. Its history and discussions would come with ${amounts.join(", ")}.`,
    );
  } finally {
    await rm(copy.directory, { recursive: true, force: true });
  }
}

async function carryOut(
  github: GitHub,
  theirs: Source,
  api: ApiClient,
  newName: string,
  authors: Record<string, string>,
  progress: Progress,
): Promise<Printed> {
  const server = api.repository(newName);
  const source = `${new URL(github.address.api).host}/${theirs.id}`;
  await ensureRepository(server, theirs);
  const started = await server.post<moves.Started>("/api/repos/import/start", {
    source,
    private: theirs.private,
    authors,
  });

  // Kept until the end, so that a second try does not fetch the history again.
  const copy = new Copy(
    join(CACHE_HOME, "imports", `${Bun.SHA256.hash(source, "hex")}.git`),
    theirs.clone_url,
    github.token,
  );
  await mkdir(copy.directory, { recursive: true, mode: 0o700 });
  const settings = await readSettings(github, theirs.owner.type === "Organization");
  const move: moves.Move = { github, copy, server, authors, progress, receipt: { added: {}, notes: settings.notes } };

  // Before the history, whose schedules could otherwise deploy to an environment that has no rules yet.
  await progress.during("Settings", () => moves.moveSettings(move, settings));
  const refs = await progress.during("Fetching history", () => copy.fetchEverything());
  const pointers = await progress.during("Sending history", () =>
    moves.moveHistory(move, refs, theirs.default_branch, started),
  );
  await progress.during("LFS objects", () => moves.moveLfsObjects(move, pointers));
  await progress.during("Labels", () => moves.moveLabels(move));
  const closers = await progress.during("Issues", () => moves.moveIssues(move));
  await progress.during("Pull requests", () => moves.movePulls(move, closers, started));
  await progress.during("Comments", () => moves.moveComments(move));
  await progress.during("Releases and their files", () => moves.moveReleases(move, refs.keys()));

  const files = await copy.filesAt(refs.get(BRANCHES + theirs.default_branch));
  const report = await makeReport(files, newName, api, settings.secrets);
  await rm(copy.directory, { recursive: true, force: true });
  const amounts = Object.entries(move.receipt.added).map(([kind, amount]) => count(amount, kind));
  return present(report, move.receipt, `Added to ${server.url}/${newName}: ${amounts.join(", ") || "nothing new"}.`);
}

async function ensureRepository(server: RepositoryClient, theirs: Source): Promise<void> {
  const details = { private: theirs.private, description: theirs.description.slice(0, LONGEST_DESCRIPTION) };
  await server.post("/api/repos", details).catch((error) => {
    if (!(error instanceof Refusal && error.code === "conflict")) throw error;
  });
}

function present(report: Report, receipt: moves.Receipt, closing?: string): Printed {
  const notes = receipt.notes.map((note) => `  ${harmless(note)}\n`).join("");
  const parts = [notes && `${paint("bold", "About the move")}\n${notes}`, describeReport(report), closing];
  return { data: { ...report, ...receipt }, text: parts.filter(Boolean).join("\n") };
}

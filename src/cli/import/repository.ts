// Plans or carries out the import of one repository. The server remembers what has come, so any run can be the last one cut short.
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { count } from "../../common/words.ts";
import { BRANCHES } from "../../git/refs.ts";
import type { Roles } from "../../imports/github/records.ts";
import { siteOf } from "../../imports/github/source/address.ts";
import { type Host, unlessMissing } from "../../imports/github/source/api.ts";
import { BareClone } from "../../imports/github/source/copy.ts";
import type { Settings } from "../../imports/github/source/settings.ts";
import type { Source } from "../../imports/source.ts";
import type { startImport } from "../../operations/imports/all.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { ApiClient, RepositoryClient } from "../api-client.ts";
import { makeReport, type Report } from "./github-report.ts";
import { Move } from "./move.ts";
import { DiscussionMover } from "./move-discussions.ts";
import { HistoryMover, moveLfsObjects, moveReleases } from "./move-files.ts";
import { ImageMover } from "./move-images.ts";
import { moveSettingsRecords } from "./move-removals.ts";
import type { Outcome } from "./outcome.ts";
import { claimScratch } from "./scratch.ts";

const LONGEST_DESCRIPTION = 350;

/** `readRoles` is given when its organisation comes too. */
export type Choices = {
  authors: Record<string, string>;
  reserveNumbers: number;
  readRoles?: () => Promise<Roles>;
};

/** There is no report if the files could not be fetched. */
export type Result = { report?: Report; closing: string };

/** Names are reused and changed, so the server knows a source by its id. */
export function sourceKey({ api }: Host, id: number): string {
  return `${new URL(api).host}/${id}`;
}

/** The token goes only to the host that it was given for, whatever address that host gives out. */
function copyOf({ api: { host }, repository: { cloneUrl } }: Source, directory: string): BareClone {
  const isSameHost = URL.parse(cloneUrl)?.hostname === new URL(siteOf(host.api)).hostname;
  return new BareClone(directory, cloneUrl, isSameHost ? host.token : undefined);
}

export async function planRepository(
  source: Source,
  api: ApiClient | undefined,
  newName: string | undefined,
  outcome: Outcome,
  askedAs?: string,
): Promise<Result> {
  const { defaultBranch } = source.repository;
  const { records, secrets, notes } = await source.settings([]);
  notes.forEach(outcome.note);
  const copy = copyOf(source, await mkdtemp(join(tmpdir(), "reviewos-import-")));
  try {
    const tip = (await copy.fetchTip(defaultBranch)).get(BRANCHES + defaultBranch);
    await noticeWiki(source, copy, outcome);
    const background = { secrets, writes: records.default_token.length > 0, askedAs };
    const report = await makeReport(await copy.filesAt(tip), newName, api, background);
    return { report, closing: `Nothing has moved. Its history and discussions would come${describeAmounts(records)}.` };
  } finally {
    await rm(copy.directory, { recursive: true, force: true });
  }
}

function describeAmounts(records: Settings["records"]): string {
  const amounts = Object.entries(records)
    .filter(([, all]) => all.length > 0)
    .map(([kind, all]) => count(all.length, kind.replace("_", " ").replace(/s$/, "")));
  return amounts.length > 0 ? ` with ${amounts.join(", ")}` : "";
}

async function noticeWiki({ repository }: Source, copy: BareClone, outcome: Outcome): Promise<void> {
  if (repository.mayHaveWiki && (await outcome.attempt("Looking for a wiki", () => copy.hasWiki()))) {
    outcome.note("Its wiki stays behind, since there are none here. Clone it, and push it as a repository of its own.");
  }
}

export async function importRepository(
  source: Source,
  api: ApiClient,
  newName: string,
  outcome: Outcome,
  choices: Choices,
): Promise<Result> {
  const { host } = source.api;
  const theirs = source.repository;
  const server = api.repository(newName);
  const key = sourceKey(host, theirs.id);
  // Kept until all has come, so that a second try does not fetch the history again.
  using scratch = claimScratch(key, `${server.url}/${newName}`);
  const { directory } = scratch;
  const isPrivate = await ensureRepository(server, source, outcome);
  const fields = {
    source: key,
    name: theirs.fullName,
    organisation_source: sourceKey(host, theirs.ownerId),
    host: host.name,
    private: theirs.isPrivate,
    authors: choices.authors,
  };
  const started = outcome.add(await server.post<OutputOf<typeof startImport>>("/api/repos/import/start", fields));

  await mkdir(directory, { recursive: true, mode: 0o700 });
  const copy = copyOf(source, directory);
  await copy.clearLeftovers();
  const move = new Move({ source, copy, server, outcome, progress: outcome.progress, isPrivate });

  const settings = await move.stage("Settings", () => moveSettings(move, choices, started.inherited_variables));
  const history = new HistoryMover(move, started.commits);
  // Its schedules could otherwise deploy to an environment that has no rules yet.
  if (!settings) outcome.fail("The history, pull requests and releases wait for the settings.");
  const isFetched = settings && (await move.stage("Fetching history", () => history.fetch()));
  const pointers = isFetched && (await move.stage("Sending history", () => history.send()));
  if (pointers) await move.stage("LFS objects", () => moveLfsObjects(move, pointers));
  else if (settings) outcome.fail("The pull requests and releases wait for the history.");
  await moveRecords(move, pointers && history);
  await noticeWiki(source, copy, outcome);

  const files = isFetched && (await copy.filesAt(history.refs.get(BRANCHES + theirs.defaultBranch)));
  const report =
    files &&
    (await outcome.attempt("The report", () => makeReport(files, newName, api, { secrets: settings.secrets })));
  if (outcome.data.failures.length === 0) await rm(directory, { recursive: true, force: true });
  return { report, closing: outcome.summarise(`${server.url}/${newName}`) };
}

async function moveSettings(
  move: Move,
  { reserveNumbers, readRoles }: Choices,
  inherited: string[],
): Promise<Settings> {
  const { source, outcome } = move;
  const runs = await outcome.attempt("The number of the last run", () => source.lastRunNumber());
  const description = [source.repository.description.slice(0, LONGEST_DESCRIPTION)];
  await move.post("records", { reserved: [{ issues: reserveNumbers, runs }], description });
  // Before the rules, which name only people who can write.
  if (readRoles) await outcome.attempt("Roles", async () => move.post("records", { roles: [await readRoles()] }));
  const settings = await source.settings(inherited);
  settings.notes.forEach(outcome.note);
  await moveSettingsRecords(move, settings);
  move.progress.advance(Object.values(settings.records).flat().length);
  return settings;
}

/** Without the history, only what needs no commits comes. */
async function moveRecords(move: Move, history: HistoryMover | undefined): Promise<void> {
  const { source } = move;
  const images = new ImageMover(move);
  const discussions = new DiscussionMover(move, images, await move.marks("reactions read"));
  await move.stage("Labels and milestones", async () => {
    for await (const labels of source.labels()) await move.send("labels", labels);
    for await (const milestones of source.milestones()) await move.send("milestones", milestones);
  });
  const hasIssues = await move.stage("Issues", () => discussions.issues());
  const hasPulls = history && (await move.stage("Pull requests", () => discussions.pulls(history)));
  if (hasIssues && hasPulls) await move.outcome.attempt("Renumbering", () => discussions.renumber());
  const hasComments = await move.stage("Comments", () => discussions.comments());
  await move.stage("Reactions", () => discussions.reactions());
  // With issues switched off, a host answers as if they had been deleted.
  if (hasIssues && hasPulls && hasComments && source.repository.hasIssues) {
    await move.outcome.attempt("Deletions", () => discussions.removals());
  }
  if (history) await move.stage("Releases and their files", () => moveReleases(move, images, history.refs.keys()));
}

/** Returns whether it is private here. */
async function ensureRepository(
  server: RepositoryClient,
  { api, repository }: Source,
  outcome: Outcome,
): Promise<boolean> {
  const found = await server.get<{ repository: { private: boolean } }>("/api/repos/show").catch(unlessMissing);
  if (found) return found.repository.private;
  const mayBeClosed = !repository.isPrivate && api.host.token && api.host.api !== "https://api.github.com";
  const isClosed = mayBeClosed && !(await api.isOpenToAnybody());
  if (isClosed) outcome.note(`It is public on ${api.host.name} only to those who sign in, so it is private here.`);
  const isPrivate = repository.isPrivate || Boolean(isClosed);
  await server.post("/api/repos", {
    private: isPrivate,
    description: repository.description.slice(0, LONGEST_DESCRIPTION),
  });
  return isPrivate;
}

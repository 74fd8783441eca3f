// The server's half of the report: which of the things that workflows want it cannot give.

import * as v from "valibot";
import { ActionFetcher, type Remote } from "../../../actions/fetcher.ts";
import { resolveLocal } from "../../../actions/local.ts";
import { locateOffline } from "../../../actions/locate.ts";
import { containerActionsFor, requireAllowed } from "../../../actions/policy.ts";
import { askUpstream, commitHeld, UpstreamError, UpstreamSilence } from "../../../actions/upstream.ts";
import { KeyedMutex } from "../../../common/keyed-mutex.ts";
import { Refusal, refuse } from "../../../common/refusal.ts";
import { MIB } from "../../../common/sizes.ts";
import { coverageSettingsOf } from "../../../coverage/settings.ts";
import { defaultTokenOf } from "../../../engine/records/default-token.ts";
import { mayTake, whyNoneCanTake } from "../../../fleet/matching.ts";
import { surveyFleet } from "../../../fleet/waiting.ts";
import { callableRepository } from "../../../forge/callable.ts";
import { gitDirectory, type Repository } from "../../../forge/repositories.ts";
import { isSha, resolveCommit } from "../../../git/refs.ts";
import { findEntry, isTreePath, readFirstText } from "../../../git/trees.ts";
import { CONTAINER_ACTIONS, RunnerProfile } from "../../../protocol/messages.ts";
import type { App } from "../../../store/app.ts";
import { isCodecovAction, parseActionReference, type RemoteReference } from "../../../workflow/references.ts";
import { Machine } from "./machines.ts";
import { Reading } from "./needs.ts";
import { isOwnCheckout } from "./survey.ts";

const MOST_ASKED = 500;
const ASKED_AT_ONCE = 8;
const LARGEST_BUNDLE_BYTES = 16 * MIB;

const fetching = new KeyedMutex();

const Uses = v.pipe(v.array(v.pipe(v.string(), v.maxLength(1000))), v.maxLength(MOST_ASKED));

export const Questions = v.object({
  actions: Uses,
  calls: Uses,
  machines: v.pipe(v.array(Machine), v.maxLength(MOST_ASKED)),
});
export type Questions = v.InferOutput<typeof Questions>;

/** For each question in turn, the reason that it cannot be had, or null. */
const Reasons = v.array(v.nullable(v.string()));

const Equipment = v.pick(RunnerProfile, ["isolation", "abilities", "programs"]);
export type Equipment = v.InferOutput<typeof Equipment>;

/** A server of the first release answers only with the reasons. */
export const Obstacles = v.object({
  actions: Reasons,
  calls: Reasons,
  machines: Reasons,
  /** For each action, what was read in it, or null if its files could not be had. */
  readings: v.optional(v.array(v.nullable(Reading))),
  /** For each machine, the runners that could be it. */
  equipment: v.optional(v.array(v.array(Equipment))),
  default_token: v.optional(v.picklist(["read", "write"])),
  container_actions: v.optional(v.picklist(CONTAINER_ACTIONS)),
});
export type Obstacles = v.InferOutput<typeof Obstacles>;

/** `repository` need not exist yet. */
export async function findObstacles(app: App, repository: Repository, questions: Questions): Promise<Obstacles> {
  const { takers, now } = surveyFleet(app);
  const silentHosts = new Set<string>();
  await using fetcher = new ActionFetcher();
  const actions = await askAbout(questions.actions, async (action) => {
    const commit = await checkAction(app, repository, action, silentHosts);
    return commit && readCommit(app, fetcher, action, commit);
  });
  const calls = await askAbout(questions.calls, (call) => checkCall(app, repository, call));
  const demands = questions.machines.map((machine) => ({ ...machine, repositoryId: repository.id }));
  return {
    actions: actions.map(({ reason }) => reason),
    calls: calls.map(({ reason }) => reason),
    machines: demands.map((demand) => whyNoneCanTake(takers, demand, now) ?? null),
    readings: actions.map(({ found }) => found ?? null),
    equipment: demands.map((demand) => {
      const profiles = takers.filter((taker) => mayTake(taker, demand)).map(({ profile }) => profile);
      // A large fleet is made of a few kinds of machine.
      const kinds = new Set(profiles.map((profile) => JSON.stringify(v.parse(Equipment, profile))));
      return [...kinds].map((kind) => JSON.parse(kind));
    }),
    default_token: defaultTokenOf(app.db, repository),
    container_actions: containerActionsFor(app, repository),
  };
}

type Answer<Found> = { reason: string | null; found?: Found };

async function askAbout<Found>(
  all: string[],
  check: (reference: RemoteReference) => Promise<Found>,
): Promise<Answer<Found>[]> {
  const answerFor = async (uses: string): Promise<Answer<Found>> => {
    const reference = parseActionReference(uses);
    try {
      return { reason: null, found: reference?.kind === "remote" ? await check(reference) : undefined };
    } catch (error) {
      if (error instanceof Refusal) return { reason: error.message };
      throw error;
    }
  };
  const answers: Answer<Found>[] = [];
  while (answers.length < all.length) {
    answers.push(...(await Promise.all(all.slice(answers.length, answers.length + ASKED_AT_ONCE).map(answerFor))));
  }
  return answers;
}

/** An action's commit: in a repository that the server has, or still at its host. */
type Commit = { sha: string } & ({ directory: string } | { remote: Remote });

/** What is fetched goes to a scratch folder, so a plan leaves no mirror behind. */
async function readCommit(
  app: App,
  fetcher: ActionFetcher,
  action: RemoteReference,
  commit: Commit,
): Promise<Reading | undefined> {
  const { readAction } = await import("./read-action.ts");
  const { sha } = commit;
  if ("directory" in commit) return readAction(readerOf(commit.directory, sha), action.path);

  const { remote } = commit;
  const key = `${remote.name}/${action.path}@${sha}`;
  const known = app.actionReadings.find(key);
  if (known) return JSON.parse(known);
  try {
    // Two fetches into one shallow repository would clash.
    await fetching.run(fetcher.directoryOf(remote), () =>
      fetcher.fetch(remote, { repository: remote.name, ref: action.ref }),
    );
  } catch (error) {
    // Some hosts give no commit by its id alone. A run fetches the whole history, so it may still find it.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
  const directory = fetcher.directoryOf(remote);
  const reading = (await commitHeld(directory, sha)) && (await readAction(readerOf(directory, sha), action.path));
  if (reading) app.actionReadings.set(key, JSON.stringify(reading));
  return reading || undefined;
}

function readerOf(directory: string, sha: string): (path: string) => Promise<string | undefined> {
  return async (path) => (isTreePath(path) ? readFirstText(directory, sha, [path], LARGEST_BUNDLE_BYTES) : undefined);
}

/** Refuses an action that will not resolve. Of a commit that is not here, it learns only that its repository is there. */
async function checkAction(
  app: App,
  repository: Repository,
  action: RemoteReference,
  silentHosts: Set<string>,
): Promise<Commit | undefined> {
  if (!app.settings.actions_host && isOwnCheckout(action)) return;
  if (isCodecovAction(action) && coverageSettingsOf(app.db, repository.id).codecovStandIn !== "never") return;
  const request = { host: action.host, repository: `${action.owner}/${action.name}`, ref: action.ref };
  requireAllowed(app, repository, request);
  // Its own actions come with it.
  if (!request.host && request.repository.toLowerCase() === repository.fullName.toLowerCase()) return;
  const source = await locateOffline(app, { repository, isTrusted: true }, request);
  if (source.kind === "local") return { directory: source.directory, sha: await resolveLocal(source, action.ref) };
  if (source.kind !== "mirror") return;

  const { host, name, directory, url } = source;
  const held = await commitHeld(directory, action.ref);
  if (held) return { directory, sha: held };
  if (!url) {
    refuse("not_found", 'That version has not been imported. Add it with "reviewos actions export" and "import".');
  }
  if (silentHosts.has(host)) refuse("gone", `${host} is not answering the server.`);

  const ref = isSha(action.ref) ? "HEAD" : action.ref;
  const found = await askUpstream({ directory: app.folder, url }, ref).catch((error) => {
    if (error instanceof UpstreamSilence) silentHosts.add(host);
    if (!(error instanceof UpstreamError)) throw error;
    const fix = 'If it is private, bring it in with "reviewos actions import".';
    return refuse("gone", `The server cannot fetch ${name}: ${error.message}. ${fix}`);
  });
  if (!found) refuse("not_found", `${name} has no tag or branch ${action.ref}. Name one that it has.`);
  return { remote: { host, name, url }, sha: isSha(action.ref) ? action.ref : found.sha };
}

async function checkCall(app: App, repository: Repository, { owner, name, ref, path }: RemoteReference): Promise<void> {
  // Its own workflows come with it.
  if (`${owner}/${name}`.toLowerCase() === repository.fullName.toLowerCase()) return;
  const called = callableRepository(app, repository, owner, name);
  if (typeof called === "string") refuse("not_found", called);
  const directory = gitDirectory(app, called);
  const sha = await resolveCommit(directory, ref);
  if (!sha || !(await findEntry(directory, sha, path))) {
    refuse("not_found", `${called.fullName} has no ${path} at ${ref}. Push it.`);
  }
}

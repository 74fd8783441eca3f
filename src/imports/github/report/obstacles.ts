// The server's half of the report: which of the things that workflows want it cannot give.

import * as v from "valibot";
import { resolveLocal } from "../../../actions/local.ts";
import { locateOffline } from "../../../actions/locate.ts";
import { requireAllowed } from "../../../actions/policy.ts";
import { askUpstream, commitHeld, UpstreamError, UpstreamSilence } from "../../../actions/upstream.ts";
import { Refusal, refuse } from "../../../common/refusal.ts";
import { coverageSettingsOf } from "../../../coverage/settings.ts";
import { whyNoneCanTake } from "../../../fleet/matching.ts";
import { surveyFleet } from "../../../fleet/waiting.ts";
import { callableRepository } from "../../../forge/callable.ts";
import { gitDirectory, type Repository } from "../../../forge/repositories.ts";
import { isSha, resolveCommit } from "../../../git/refs.ts";
import { findEntry } from "../../../git/trees.ts";
import type { App } from "../../../store/app.ts";
import { isCodecovAction, parseActionReference, type RemoteReference } from "../../../workflow/references.ts";
import { Machine } from "./machines.ts";
import { isOwnCheckout } from "./survey.ts";

const MOST_ASKED = 500;
const ASKED_AT_ONCE = 8;

const Uses = v.pipe(v.array(v.pipe(v.string(), v.maxLength(1000))), v.maxLength(MOST_ASKED));

export const Questions = v.object({
  actions: Uses,
  calls: Uses,
  machines: v.pipe(v.array(Machine), v.maxLength(MOST_ASKED)),
});
export type Questions = v.InferOutput<typeof Questions>;

/** For each question in turn, the reason that it cannot be had, or null. */
const Reasons = v.array(v.nullable(v.string()));
export const Obstacles = v.object({ actions: Reasons, calls: Reasons, machines: Reasons });
export type Obstacles = v.InferOutput<typeof Obstacles>;

/** `repository` need not exist yet. */
export async function findObstacles(app: App, repository: Repository, questions: Questions): Promise<Obstacles> {
  const { takers, now } = surveyFleet(app);
  const silentHosts = new Set<string>();
  return {
    actions: await reasonsAgainst(questions.actions, (action) => checkAction(app, repository, action, silentHosts)),
    calls: await reasonsAgainst(questions.calls, (call) => checkCall(app, repository, call)),
    machines: questions.machines.map(
      (machine) => whyNoneCanTake(takers, { ...machine, repositoryId: repository.id }, now) ?? null,
    ),
  };
}

async function reasonsAgainst(
  all: string[],
  check: (reference: RemoteReference) => Promise<void>,
): Promise<(string | null)[]> {
  const reasonAgainst = async (uses: string): Promise<string | null> => {
    const reference = parseActionReference(uses);
    try {
      if (reference?.kind === "remote") await check(reference);
      return null;
    } catch (error) {
      if (error instanceof Refusal) return error.message;
      throw error;
    }
  };
  const reasons: (string | null)[] = [];
  while (reasons.length < all.length) {
    reasons.push(...(await Promise.all(all.slice(reasons.length, reasons.length + ASKED_AT_ONCE).map(reasonAgainst))));
  }
  return reasons;
}

/**
 * It asks the actions host and fetches nothing, so of a commit that is not here it learns only that its repository is
 * there.
 */
async function checkAction(
  app: App,
  repository: Repository,
  action: RemoteReference,
  silentHosts: Set<string>,
): Promise<void> {
  if (!app.settings.actions_host && isOwnCheckout(action)) return;
  if (isCodecovAction(action) && coverageSettingsOf(app.db, repository.id).codecovStandIn !== "never") return;
  const request = { host: action.host, repository: `${action.owner}/${action.name}`, ref: action.ref };
  requireAllowed(app, repository, request);
  // Its own actions come with it.
  if (!request.host && request.repository.toLowerCase() === repository.fullName.toLowerCase()) return;
  const source = await locateOffline(app, { repository, isTrusted: true }, request);
  if (source.kind === "local") await resolveLocal(source, action.ref);
  if (source.kind !== "mirror") return;

  const { host, name, directory, url } = source;
  if (await commitHeld(directory, action.ref)) return;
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

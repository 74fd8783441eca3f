// Offers an event to workflows: each one either starts a run or records why it did not.

import { knownSha } from "../../forge/refs.ts";
import type { Repository } from "../../forge/repositories.ts";
import { BRANCHES } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import type { PreparedChange } from "../../store/changes.ts";
import { type EventFacts, turnedAway } from "../../workflow/filters.ts";
import type { Run } from "../records/runs.ts";
import { loadVersion } from "../records/versions.ts";
import type { Origin, WorkflowFile } from "./files.ts";
import { gatherSources } from "./sources.ts";
import { startRun, type Trigger } from "./start-run.ts";
import { ensureWorkflow, listWorkflows, lookUpWorkflow, recordTurnedAway } from "./workflows.ts";

export type Offer = Trigger & {
  facts: Omit<EventFacts, "name" | "changed">;
  /** A reason for which the event starts no workflow at all, such as `[skip ci]`. */
  veto?: string;
  /**
   * Whether a file with errors gets a failed run. Its `on` cannot be read, so only some events can assume it applies.
   */
  reportsBrokenFiles?: boolean;
};

// Otherwise a workflow that pushes or comments would start itself for ever.
const EVENTS_THAT_A_JOB_MAY_CAUSE = ["workflow_dispatch", "repository_dispatch"];

export async function offerEvent(app: App, offer: Offer, files: WorkflowFile[]): Promise<Run[]> {
  const runs: Run[] = [];
  for (const file of listenersTo(offer, files)) runs.push(...app.db.transaction(await prepareOffer(app, offer, file)));
  return runs;
}

function listenersTo({ event, reportsBrokenFiles }: Offer, files: WorkflowFile[]): WorkflowFile[] {
  return files.filter(({ version: { definition } }) => (definition ? definition.on.events[event] : reportsBrokenFiles));
}

async function prepareOffer(app: App, offer: Offer, file: WorkflowFile): Promise<PreparedChange<Run[]>> {
  const isDisabled = lookUpWorkflow(app.db, file.origin.repository.id, file.path)?.isDisabled;
  const reason = isDisabled ? "The workflow is disabled." : whyNotStarted(offer, file);
  if (!reason) {
    const sources = await gatherSources(app, file);
    return () => [startRun(app, offer, file, sources)];
  }
  const { event, ref, sha } = offer;
  return () => {
    recordTurnedAway(app.db, ensureWorkflow(app.db, file).id, { event, ref, sha, reason, createdAt: app.now() });
    return [];
  };
}

function whyNotStarted(offer: Offer, { version }: WorkflowFile): string | undefined {
  const { repository, event, sender, veto, facts, changed } = offer;
  if (repository.isArchived) return "The repository is archived.";
  if (sender.isJob && !EVENTS_THAT_A_JOB_MAY_CAUSE.includes(event)) return "What a job's token does starts no runs.";
  const filters = version.definition?.on.events[event] ?? {};
  return veto ?? turnedAway(filters, { ...facts, name: event, changed })?.reason;
}

export function defaultOrigin(app: App, repository: Repository): Origin | undefined {
  const ref = BRANCHES + repository.defaultBranch;
  const sha = knownSha(app.db, repository, ref);
  return sha ? { repository, ref, sha } : undefined;
}

/** The default branch's workflows, without asking git. */
export function currentFiles(app: App, origin: Origin): WorkflowFile[] {
  return listWorkflows(app.db, origin.repository.id).flatMap(({ path, version }) => {
    return version ? [{ origin, path, version: loadVersion(app.db, version) }] : [];
  });
}

/** So that an event which is costly to describe is not described for nobody. */
export function hasListener(app: App, repository: Repository, event: string): boolean {
  const origin = defaultOrigin(app, repository);
  return origin !== undefined && currentFiles(app, origin).some(({ version }) => version.definition?.on.events[event]);
}

/** For the events that GitHub runs on the default branch, whatever they are about. */
export async function offerToDefaultBranch(app: App, offer: Omit<Offer, "ref" | "sha">): Promise<Run[]> {
  const origin = defaultOrigin(app, offer.repository);
  return origin ? offerEvent(app, { ...offer, ...origin }, currentFiles(app, origin)) : [];
}

/** The same for a request, all of whose runs start together or not at all. */
export async function prepareDefaultBranchOffer(
  app: App,
  sent: Omit<Offer, "ref" | "sha">,
): Promise<PreparedChange<Run[]>> {
  const origin = defaultOrigin(app, sent.repository);
  if (!origin) return () => [];
  const offer = { ...sent, ...origin };
  const answers: PreparedChange<Run[]>[] = [];
  for (const file of listenersTo(offer, currentFiles(app, origin))) answers.push(await prepareOffer(app, offer, file));
  return () => answers.flatMap((answer) => answer());
}

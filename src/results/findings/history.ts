// What happens to a finding: it comes and goes on a branch, and people dismiss and reopen it.
import type { Sender } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { knownSha } from "../../forge/refs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { isAncestor } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import { inBatches } from "../../store/batches.ts";
import type { Db } from "../../store/database.ts";
import { type Analysis, analysesLike, currentAnalyses, seriesOf } from "./analyses.ts";
import { type DismissalReason, type InstanceKey, readInstances } from "./instances.ts";

const MOST_EVENTS_SHOWN = 100;

export const EVENT_KINDS = ["appeared", "fixed", "reappeared", "dismissed", "reopened"] as const;

export type FindingEvent = {
  kind: (typeof EVENT_KINDS)[number];
  sha: string | null;
  actor: string | null;
  reason: string | null;
  comment: string | null;
  createdAt: number;
};

/** Shows an analysis whose instances are written. On a branch it becomes current, unless a later commit's is. */
export async function publishAnalysis(app: App, repository: Repository, analysis: Analysis): Promise<void> {
  const { db } = app;
  const { id, branch, tool } = analysis;
  const before = (branch ? currentAnalyses(db, repository.id, branch) : []).filter((each) => each.tool === tool);
  const replaced = before.find((each) => seriesOf(each) === seriesOf(analysis));
  const isCurrent = branch !== null && !(replaced && (await isBehind(app, repository, analysis, replaced)));
  db.transaction(() => {
    db.update("analyses", { id }, { isWhole: true, isCurrent });
    if (isCurrent && replaced) db.update("analyses", { id: replaced.id }, { isCurrent: false, agedFrom: app.now() });
  });
  if (!isCurrent) return;

  const instancesOf = (analyses: Analysis[]): Promise<InstanceKey[]> => readInstances(db, analyses, "line");
  const idsOf = (instances: InstanceKey[]): Set<number> => new Set(instances.map(({ findingId }) => findingId));
  const elsewhere = idsOf(await instancesOf(before.filter((each) => each !== replaced)));
  const had = idsOf(await instancesOf(replaced ? [replaced] : []));
  const has = idsOf(await instancesOf([analysis]));
  const note = (findingId: number, isPresent: boolean): void => {
    if (branch === repository.defaultBranch) noteChange(app, findingId, isPresent, analysis.sha);
  };

  await inBatches(db, had.difference(has).difference(elsewhere), (findingId) => {
    db.update("finding_instances", { analysisId: replaced?.id, findingId }, { fixedAt: app.now() });
    note(findingId, false);
  });
  const arrived = has.difference(had).difference(elsewhere);
  const returned = fixedOn(db, analysis).filter(({ findingId }) => arrived.has(findingId));
  await inBatches(db, returned, (key) => db.update("finding_instances", key, { fixedAt: null }));
  await inBatches(db, arrived, (findingId) => note(findingId, true));
}

/** Runs end out of order, and old ones are run again. A branch that was forced back is at its older commit all the same. */
async function isBehind(app: App, repository: Repository, { sha, ref }: Analysis, current: Analysis): Promise<boolean> {
  const tip = knownSha(app.db, repository, ref);
  if (sha === current.sha || sha === tip) return false;
  return current.sha === tip || isAncestor(gitDirectory(app, repository), sha, current.sha);
}

function fixedOn(db: Db, { repositoryId, ref }: Analysis): InstanceKey[] {
  return db.all(
    `SELECT analysisId, findingId FROM analyses
     CROSS JOIN finding_instances INDEXED BY fixed_instances ON analysisId = analyses.id AND fixedAt NOT NULL
     WHERE repositoryId = $repositoryId AND ref = $ref`,
    { repositoryId, ref },
  );
}

/** A second report on one commit corrects the first, so what that said is taken back and not answered. */
function noteChange({ db, now }: App, findingId: number, isPresent: boolean, sha: string): void {
  const last = db.get<FindingEvent & { id: number }>(
    "SELECT id, kind, sha FROM finding_events WHERE findingId = $findingId AND sha NOT NULL ORDER BY id DESC LIMIT 1",
    { findingId },
  );
  if (last && isPresent === (last.kind !== "fixed")) return;
  if (last?.sha === sha && last.kind !== "appeared") {
    db.run("DELETE FROM finding_events WHERE id = $id", { id: last.id });
    return;
  }
  const arrival = last ? "reappeared" : "appeared";
  const row = { findingId, kind: isPresent ? arrival : "fixed", sha, createdAt: now() };
  db.run(
    "INSERT INTO finding_events (findingId, kind, sha, createdAt) VALUES ($findingId, $kind, $sha, $createdAt)",
    row,
  );
}

/** Hides it, or all of its kind, and returns what is then to be forgotten. If it was current, the latest that is left is. */
export function withdrawAnalysis(db: Db, analysis: Analysis, withAllLikeIt: boolean): Analysis[] {
  const alike = analysesLike(db, analysis);
  const withdrawn = withAllLikeIt ? alike : [analysis];
  for (const { id } of withdrawn) db.update("analyses", { id }, { isWhole: false, isCurrent: false });
  const heir = analysis.isCurrent && !withAllLikeIt && alike.find(({ id, branch }) => id !== analysis.id && branch);
  if (heir) {
    db.update("analyses", { id: heir.id }, { isCurrent: true });
    db.run("UPDATE finding_instances SET fixedAt = NULL WHERE analysisId = $id AND fixedAt NOT NULL", { id: heir.id });
  }
  return withdrawn;
}

/** The latest, oldest first. */
export function historyOf(db: Db, findingId: number): FindingEvent[] {
  const sql = `SELECT * FROM finding_events WHERE findingId = $findingId ORDER BY id DESC LIMIT ${MOST_EVENTS_SHOWN}`;
  return db.all<FindingEvent>(sql, { findingId }).reverse();
}

export function findFindingId(db: Db, { id, fullName }: Repository, number: number): number {
  const sql = "SELECT id FROM findings WHERE repositoryId = $id AND number = $number";
  return db.column<number>(sql, { id, number })[0] ?? refuse("not_found", `${fullName} has no finding ${number}.`);
}

export type Dismissal = { reason: DismissalReason; comment?: string };

/** It holds on every branch and pull request. Without a dismissal, the finding is reopened. */
export function decideFinding({ db, now }: App, id: number, by: Sender, dismissal?: Dismissal): void {
  const { reason = null, comment = null } = dismissal ?? {};
  const isAlreadySo =
    "SELECT 1 FROM findings WHERE id = $id AND dismissalReason IS $reason AND dismissalComment IS $comment";
  if (db.get(isAlreadySo, { id, reason, comment })) return;
  const who = { dismissedBy: reason && by.name, dismissedById: reason && by.id };
  db.update("findings", { id }, { ...who, decidedAt: now(), dismissalReason: reason, dismissalComment: comment });
  const kind = reason ? "dismissed" : "reopened";
  db.insert("finding_events", { findingId: id, kind, actor: by.name, reason, comment, createdAt: now() });
}

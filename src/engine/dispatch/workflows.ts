// A repository's list of workflows. What the default branch holds is the current version of each.
import { basename } from "node:path";
import { refuse } from "../../common/refusal.ts";
import { quote, suggest } from "../../common/words.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import type { Bit, Db } from "../../store/database.ts";
import { selectIn } from "../../store/query.ts";
import { nextOccurrence } from "../../workflow/cron.ts";
import { loadVersion, storeVersion, type Version } from "../records/versions.ts";
import type { WorkflowFile } from "./files.ts";

export type WorkflowRow = {
  id: number;
  repositoryId: number;
  path: string;
  name: string;
  version: string | null;
  isDisabled: Bit;
  /** When its schedule next fires. */
  scheduledAt: number | null;
  /** Whoever last changed its schedule or set it going. */
  scheduleActorId: number | null;
  /** When its schedule was last set or came due. */
  scheduleCheckedAt: number | null;
  /** When the default branch first had it, and when it last changed there. */
  createdAt: number | null;
  updatedAt: number | null;
};

export type TurnedAwayEvent = { event: string; ref: string; sha: string; reason: string; createdAt: number };

const TURNED_AWAY_KEPT = 5;

export function listWorkflows(db: Db, repositoryId: number): WorkflowRow[] {
  return db.all("SELECT * FROM workflows WHERE repositoryId = $repositoryId ORDER BY path", { repositoryId });
}

/** By its path, its file name or its name. One that the default branch has wins over one that it does not. */
export function lookUpWorkflow(db: Db, repositoryId: number, wanted: string): WorkflowRow | undefined {
  const matches = listWorkflows(db, repositoryId).filter(({ path, name }) =>
    [path, basename(path), name].includes(wanted),
  );
  return matches.find(({ version }) => version) ?? matches[0];
}

export function findWorkflow(db: Db, repository: Repository, wanted: string): WorkflowRow {
  const workflow = lookUpWorkflow(db, repository.id, wanted);
  if (workflow) return workflow;
  const names = listWorkflows(db, repository.id).map(({ path }) => basename(path));
  const fix = names.length > 0 ? suggest(wanted, names) : "It has no workflows yet.";
  return refuse("not_found", `${repository.fullName} has no workflow ${quote(wanted)}. ${fix}`);
}

export function ensureWorkflow(db: Db, { origin, path, version }: WorkflowFile): WorkflowRow {
  const key = { repositoryId: origin.repository.id, path };
  const sql = "SELECT * FROM workflows WHERE repositoryId = $repositoryId AND path = $path";
  if (!db.get(sql, key)) db.insert("workflows", { ...key, name: version.definition?.name || path });
  return db.get(sql, key) as WorkflowRow;
}

/** Makes these files the current ones. A workflow whose file is gone is retired, and stays disabled if it was. */
export function registerWorkflows(app: App, repositoryId: number, files: WorkflowFile[], byId?: number): void {
  for (const file of files.filter(({ excess }) => !excess)) {
    const { id, version: known, createdAt } = ensureWorkflow(app.db, file);
    const { version, path } = file;
    if (known === version.digest) continue;
    const before = known ? loadVersion(app.db, known).definition?.on.schedules : undefined;
    if (byId && !Bun.deepEquals(before, version.definition?.on.schedules)) setScheduleActor(app.db, { id }, byId);
    storeVersion(app.db, version);
    const name = version.definition?.name || path;
    const scheduledAt = nextScheduled(version, app.now());
    const times = { scheduleCheckedAt: app.now(), createdAt: createdAt ?? app.now(), updatedAt: app.now() };
    app.db.update("workflows", { id }, { name, version: version.digest, scheduledAt, ...times });
  }
  for (const { id, path, version } of listWorkflows(app.db, repositoryId)) {
    if (!version || files.some((file) => file.path === path)) continue;
    app.db.update("workflows", { id }, { version: null, scheduledAt: null });
  }
}

export function nextScheduled({ definition }: Version, after: number): number | null {
  const times = definition?.on.schedules.flatMap(({ cron, timezone }) => nextOccurrence(cron, after, timezone) ?? []);
  return times?.length ? Math.min(...times) : null;
}

export function setScheduleActor(db: Db, which: { id: number } | { repositoryId: number }, userId: number): void {
  db.update("workflows", which, { scheduleActorId: userId });
}

export function setWorkflowDisabled(db: Db, workflow: WorkflowRow, isDisabled: boolean): void {
  db.update("workflows", { id: workflow.id }, { isDisabled });
}

export function recordTurnedAway(db: Db, workflowId: number, entry: TurnedAwayEvent): void {
  db.insert("turned_away", { workflowId, ...entry });
  db.run(
    `DELETE FROM turned_away WHERE id IN (
       SELECT id FROM turned_away WHERE workflowId = $workflowId ORDER BY id DESC LIMIT -1 OFFSET $kept
     )`,
    { workflowId, kept: TURNED_AWAY_KEPT },
  );
}

/** By workflow, and newest first. */
export function turnedAwayBy(db: Db, workflowIds: number[]): Map<number, TurnedAwayEvent[]> {
  type Row = TurnedAwayEvent & { workflowId: number };
  const events = selectIn<Row>(db, "SELECT * FROM turned_away", "workflowId", workflowIds, "ORDER BY id DESC");
  return Map.groupBy(events, ({ workflowId }) => workflowId);
}

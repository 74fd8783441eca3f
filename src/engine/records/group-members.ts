import type { Bit, Db } from "../../store/database.ts";
import type { Facts, Member } from "../advance/facts.ts";
import { rankOf } from "../advance/locks.ts";
import type { Run } from "./runs.ts";
import { isTried } from "./tried.ts";

/** A tried run meets only the tries of its own ref. The names of other groups have no capitals, or begin with LOCK. */
function prefixFor(run: Run): string {
  return isTried(run) ? `TRY ${run.ref} ` : "";
}

export function groupsOf(db: Db, run: Run): Map<string, Member[]> {
  // Every claim and report asks, and most runs are in no group.
  if (!db.get("SELECT 1 FROM group_members WHERE runId = $id", { id: run.id })) return new Map();
  const rows = db.all<Omit<Member, "isLeaving" | "hasStarted"> & { name: string; isLeaving: Bit; hasStarted: Bit }>(
    `SELECT members.name, members.runId, members.jobId, members.rank, runs.number AS runNumber,
            runs.startedAt IS NOT NULL AS hasStarted,
            iif(members.jobId IS NULL,
                runs.cancellation IS NOT NULL,
                jobs.state = 'cancelling' OR jobs.finishedAt IS NOT NULL) AS isLeaving
     FROM group_members AS members
     JOIN runs ON runs.id = members.runId
     LEFT JOIN jobs ON jobs.id = members.jobId
     WHERE members.repositoryId = $repositoryId
       AND members.name IN (SELECT name FROM group_members WHERE runId = $id)
     ORDER BY members.id`,
    { repositoryId: run.repositoryId, id: run.id },
  );
  const members = rows.map((row) => ({ ...row, isLeaving: row.isLeaving === 1, hasStarted: row.hasStarted === 1 }));
  return Map.groupBy(members, ({ name }) => name.slice(prefixFor(run).length));
}

/** Returns the later runs that are in the group already, whose turn this may have changed. */
export function joinGroup(db: Db, facts: Facts, name: string, jobId?: number): number[] {
  const place = { repositoryId: facts.run.repositoryId, name: prefixFor(facts.run) + name, rank: rankOf(facts) };
  db.insert("group_members", { ...place, runId: facts.run.id, jobId });
  const sql = "SELECT runId FROM group_members WHERE repositoryId = $repositoryId AND name = $name AND rank > $rank";
  return db.column(sql, place);
}

/** Takes the job, or without one the run, out of one group or all. Returns the runs that are still in them. */
export function leaveGroups(db: Db, run: Run, jobId?: number, group?: string): number[] {
  const { id, repositoryId } = run;
  const names = db.column<string>(
    `DELETE FROM group_members
     WHERE runId = $id AND jobId IS $jobId AND name = coalesce($group, name)
     RETURNING name`,
    { id, jobId, group: group && prefixFor(run) + group },
  );
  const sql = "SELECT runId FROM group_members WHERE repositoryId = $repositoryId AND name = $name ORDER BY rank, id";
  return names.flatMap((name) => db.column<number>(sql, { repositoryId, name }));
}

/** Passes a job's places to its next attempt, so that a retry does not go to the back of the queue. */
export function handOverGroups(db: Db, fromJobId: number, toJobId: number): void {
  db.update("group_members", { jobId: fromJobId }, { jobId: toJobId });
}

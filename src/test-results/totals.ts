// Sums for each test and branch. An execution is added when it is recorded, and taken away when it grows old.
import type { Db } from "../store/database.ts";
import type { Execution } from "./executions.ts";
import type { TestRun } from "./runs.ts";

export const COUNTED_DAYS = 30;
export const ALL_BRANCHES = "";
export const FEWEST_RANKED_EXECUTIONS = 5;

export type Totals = { testId: number; executions: number; failures: number; retried: number; microseconds: number };

export function lookUpBranch(db: Db, suiteId: number, name: string): number | undefined {
  const sql = "SELECT id FROM test_branches WHERE suiteId = $suiteId AND name = $name";
  return db.column<number>(sql, { suiteId, name })[0];
}

/** Returns the function that adds one of the run's executions to the totals, or with a sign of -1 takes it away. */
export function counterFor(db: Db, run: TestRun, sign: 1 | -1): (execution: Execution) => void {
  const { suiteId, branch, isTrusted } = run;
  const branchIds = (isTrusted ? [branch, ALL_BRANCHES] : [branch]).map((name) => {
    return lookUpBranch(db, suiteId, name) ?? db.insert("test_branches", { suiteId, name });
  });
  return ({ testId, result, retries, microseconds }) => {
    if (result === "skipped") return;
    const failed = result === "failed";
    const retried = result === "passed" && retries > 0;
    for (const branchId of branchIds) {
      db.run(
        `INSERT INTO test_totals VALUES ($branchId, $testId, $sign, $failed, $retried, $microseconds)
         ON CONFLICT DO UPDATE SET executions = executions + $sign, failures = failures + $sign * $failed,
           retried = retried + $sign * $retried, microseconds = microseconds + $sign * $microseconds`,
        { branchId, testId, sign, failed, retried, microseconds },
      );
      if (sign > 0) continue;
      const sql = "DELETE FROM test_totals WHERE branchId = $branchId AND testId = $testId AND executions = 0";
      db.run(sql, { branchId, testId });
    }
  };
}

export type Rankings = { slowest: Totals[]; leastReliable: Totals[]; ranked: number; unranked: number };

export function rankTests(db: Db, suiteId: number, branch: string, limit: number): Rankings {
  const bindings = { branchId: lookUpBranch(db, suiteId, branch), fewest: FEWEST_RANKED_EXECUTIONS, limit };
  const ranking = "SELECT * FROM test_totals WHERE branchId = $branchId AND executions >= $fewest";
  const counts = db.get<Pick<Rankings, "ranked" | "unranked">>(
    `SELECT total(executions >= $fewest) AS ranked, total(executions < $fewest) AS unranked
     FROM test_totals WHERE branchId = $branchId`,
    bindings,
  );
  return {
    slowest: db.all(`${ranking} ORDER BY microseconds DESC LIMIT $limit`, bindings),
    leastReliable: db.all(
      `${ranking} AND failures + retried > 0 ORDER BY 1.0 * (failures + retried) / executions DESC LIMIT $limit`,
      bindings,
    ),
    ranked: counts?.ranked ?? 0,
    unranked: counts?.unranked ?? 0,
  };
}

export type Day = { day: string; runs: number; passed: number; failed: number; milliseconds: number };

/** Oldest first, and only the days on which something was reported. `milliseconds` is a run's mean. */
export function dailyTrend(db: Db, suiteId: number, branch: string, since: number): Day[] {
  return db.all(
    `SELECT date(createdAt / 1000, 'unixepoch') AS day, count(*) AS runs, sum(passed) AS passed,
            sum(failed) AS failed, avg(milliseconds) AS milliseconds
     FROM test_runs
     WHERE suiteId = $suiteId AND createdAt >= $since AND verdict NOT NULL
       AND ${branch === ALL_BRANCHES ? "isTrusted" : "branch = $branch"}
     GROUP BY day ORDER BY day`,
    { suiteId, branch, since },
  );
}

/** Most recently reported first. */
export function recentBranches(db: Db, suiteId: number): string[] {
  const sql = "SELECT branch FROM test_runs WHERE suiteId = $suiteId GROUP BY branch ORDER BY max(id) DESC LIMIT 100";
  return db.column(sql, { suiteId });
}

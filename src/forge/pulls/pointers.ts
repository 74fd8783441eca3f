// The pull requests that a run or a check is listed with. As on GitHub, a fork's are left out.
import type { Db } from "../../store/database.ts";
import type { Pull } from "./pulls.ts";

export type PullPointer = Pick<Pull, "id" | "number" | "headBranch" | "headSha" | "baseBranch" | "baseSha">;

const SELECT_POINTERS = `SELECT id, number, headBranch, headSha, baseBranch, baseSha
                         FROM pulls JOIN issues ON issues.id = issueId`;

export function openPullsWith(
  db: Db,
  repositoryId: number,
  column: "headBranch" | "headSha",
  values: string[],
): PullPointer[] {
  return db.all(
    `${SELECT_POINTERS} WHERE headRepositoryId = $repositoryId AND +repositoryId = $repositoryId AND +state = 'open'
       AND ${column} IN (SELECT value FROM json_each($values))`,
    { repositoryId, values: JSON.stringify(values) },
  );
}

export function pullsNumbered(db: Db, repositoryId: number, numbers: number[]): PullPointer[] {
  return db.all(
    `${SELECT_POINTERS} WHERE repositoryId = $repositoryId AND number IN (SELECT value FROM json_each($numbers))`,
    { repositoryId, numbers: JSON.stringify(numbers) },
  );
}

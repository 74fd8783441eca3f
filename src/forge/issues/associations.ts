import { isBotName } from "../../accounts/bots.ts";
import type { Db } from "../../store/database.ts";
import { writersAmong } from "../access.ts";
import { contributorsAmong } from "../pulls/pulls.ts";
import type { Repository } from "../repositories.ts";
import type { Authored } from "./issues.ts";

/** What an author is to the repository, by GitHub's names. */
export type Association = "OWNER" | "MEMBER" | "COLLABORATOR" | "CONTRIBUTOR" | "NONE";

export type Associated<Row> = Row & { association: Association };

/** Workflows trust commands from a member or collaborator, so only those who can push are called that. */
export function withAssociations<Row extends Authored>(db: Db, repository: Repository, rows: Row[]): Associated<Row>[] {
  const authorIds = [...new Set(rows.map(({ authorId }) => authorId))];
  // As on GitHub, an app is neither: it may repeat what a stranger wrote.
  const people = rows.filter(({ author }) => !isBotName(author));
  const writers = writersAmong(
    db,
    repository,
    people.map(({ authorId }) => authorId),
  );
  const contributors = contributorsAmong(db, repository, authorIds);
  const associationOf = (userId: number): Association => {
    if (userId === repository.ownerId) return "OWNER";
    if (writers.has(userId)) return repository.ownerKind === "user" ? "COLLABORATOR" : "MEMBER";
    return contributors.has(userId) ? "CONTRIBUTOR" : "NONE";
  };
  return rows.map((row) => ({ ...row, association: associationOf(row.authorId) }));
}

import { refuse } from "../../common/refusal.ts";
import type { Bit, Db } from "../../store/database.ts";
import { type ListQuery, type Order, type Page, type PageRequest, selectIn, selectPage } from "../../store/query.ts";
import type { Authored } from "../issues/issues.ts";
import type { Repository } from "../repositories.ts";

export type Release = Authored & {
  id: number;
  tag: string;
  /** The branch or commit at which publishing creates the tag, if there is none by then. */
  target: string;
  name: string;
  body: string;
  isPrerelease: Bit;
  /** Null for a draft. */
  publishedAt: number | null;
  /** The highest among the full releases is the latest. Null for one that was asked not to be. */
  precedence: number | null;
};

export function isDraft({ publishedAt }: Release): boolean {
  return publishedAt === null;
}

export function findRelease(db: Db, repository: Repository, id: number): Release {
  const sql = "SELECT * FROM releases WHERE id = $id AND repositoryId = $repositoryId";
  return db.get(sql, { id, repositoryId: repository.id }) ?? noSuchRelease(repository, id);
}

export function noSuchRelease({ fullName }: Repository, name: string | number): never {
  return refuse("not_found", `${fullName} has no release ${name}.`);
}

/** Drafts may share a tag, so only a published release is found by it. */
export function releaseTagged(db: Db, { id }: Repository, tag: string): Release | undefined {
  return db.get("SELECT * FROM releases WHERE repositoryId = $id AND tag = $tag AND publishedAt IS NOT NULL", {
    id,
    tag,
  });
}

export function latestRelease(db: Db, { id }: Repository): Release | undefined {
  return db.get(
    `SELECT * FROM releases
     WHERE repositoryId = $id AND publishedAt IS NOT NULL AND NOT isPrerelease AND precedence IS NOT NULL
     ORDER BY precedence DESC LIMIT 1`,
    { id },
  );
}

export function nextPrecedence(db: Db, { id }: Repository): number {
  const [highest] = db.column<number | null>("SELECT max(precedence) FROM releases WHERE repositoryId = $id", { id });
  return (highest ?? 0) + 1;
}

const RELEASES: ListQuery<{ repositoryId: number; withDrafts: boolean }> = {
  select: "SELECT * FROM releases",
  key: "releases.id",
  filters: { repositoryId: "repositoryId = $repositoryId", withDrafts: "$withDrafts OR publishedAt IS NOT NULL" },
};

/** By default, newest first. */
export function listReleases(
  db: Db,
  { id }: Repository,
  search: PageRequest & Order & { withDrafts: boolean },
): Page<Release> {
  return selectPage(db, RELEASES, { ...search, repositoryId: id }, search);
}

/** A draft comes before a published release with the same tag. */
export function releasesWith(db: Db, { id }: Repository, column: "id" | "tag", values: (number | string)[]): Release[] {
  return selectIn(db, "SELECT * FROM releases", column, values, `AND repositoryId = ${id} ORDER BY publishedAt, id`);
}

// Gives what was imported under a bare name to the user who has turned out to have written it.
import type { Db } from "../../../store/database.ts";
import { GHOST } from "../records.ts";
import { type ImportContext, NOBODY } from "./import-context.ts";

const ON_AN_ISSUE = "issueId IN (SELECT id FROM issues WHERE repositoryId = $id)";

/** Each table that an import signs, and which of its rows are the repository's. */
const SIGNED = {
  issues: "repositoryId = $id",
  milestones: "repositoryId = $id",
  releases: "repositoryId = $id",
  release_assets: "releaseId IN (SELECT id FROM releases WHERE repositoryId = $id)",
  comments: ON_AN_ISSUE,
  reviews: ON_AN_ISSUE,
  reactions: ON_AN_ISSUE,
};

/** As the rows have them, which may be with the host's name after them. */
function unmatchedNames(db: Db, id: number): string[] {
  if (!db.get("SELECT 1 FROM imported WHERE repositoryId = $id", { id })) return [];
  const selects = Object.entries(SIGNED).map(([table, isOurs]) => {
    return `SELECT author FROM ${table} WHERE authorId = ${NOBODY} AND ${isOurs}`;
  });
  const mergers = `SELECT mergedBy FROM pulls WHERE mergedById = ${NOBODY} AND ${ON_AN_ISSUE}`;
  return db.column([...selects, mergers].join(" UNION "), { id });
}

function loginIn(name: string): string {
  return name.replace(/ \(\w+\)$/, "");
}

/** Names at the source that belong to nobody here. The ghost is not one person, but all whom the source cannot name. */
export function unmatchedAuthors(db: Db, repositoryId: number): string[] {
  const logins = new Set(unmatchedNames(db, repositoryId).map(loginIn));
  return [...logins].filter((login) => login.toLowerCase() !== GHOST).sort();
}

/** With `only`, no name but those is matched. They are in lower case. */
export function matchAuthors(importing: ImportContext, only?: string[]): void {
  const { db } = importing.app;
  const { id } = importing.repository;
  const matched = new Set<string>();
  for (const name of unmatchedNames(db, id)) {
    const login = loginIn(name);
    if (only && !only.includes(login.toLowerCase())) continue;
    const user = importing.person({ login });
    if (user.id === NOBODY) continue;
    const bindings = { id, name, userId: user.id, user: user.name };
    for (const [table, isOurs] of Object.entries(SIGNED)) {
      // They may have left the same reaction on both sides.
      db.run(
        `UPDATE OR REPLACE ${table} SET authorId = $userId, author = $user
         WHERE author = $name COLLATE NOCASE AND authorId = ${NOBODY} AND ${isOurs}`,
        bindings,
      );
    }
    db.run(
      `UPDATE pulls SET mergedById = $userId, mergedBy = $user
       WHERE mergedBy = $name AND mergedById = ${NOBODY} AND ${ON_AN_ISSUE}`,
      bindings,
    );
    matched.add(login);
  }
  if (matched.size > 0) importing.receipt.changed.author = matched.size;
}

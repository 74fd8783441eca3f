// Keeps the full-text index up to date. Triggers note which issues have changed, whoever writes them.
import { inBatches } from "../../../store/batches.ts";
import type { Bindings, Db } from "../../../store/database.ts";
import type { Issue } from "../issues.ts";
import { namesMentionedIn } from "../mentions.ts";
import { BOUNDARY, fold } from "./words.ts";

// A conversation is indexed whole after each comment, so this bounds what a comment costs.
const MOST_BYTES = 300_000;
const MOST_REMARKS = 2000;
const MOST_MENTIONS = 1000;
const PAGES_IN_A_MERGE = 16;

/** Newest first, so that what was just written does not wait behind an upgrade or an import. */
export async function updateIndex(db: Db, stopping?: AbortSignal): Promise<void> {
  // Merging goes to its end after each issue: a step through rows that are nearly all deleted writes little, and so runs long.
  let isMerged = false;
  const merge = (): void => {
    isMerged = !mergeSome(db);
  };
  const index = (issueId: number): void => {
    indexIssue(db, issueId);
    isMerged = false;
  };
  function* steps(): Generator<() => void> {
    while (!stopping?.aborted) {
      const [issueId] = db.column<number | null>("SELECT max(issueId) FROM unindexed_issues");
      if (isMerged && !issueId) return;
      yield isMerged && issueId ? () => index(issueId) : merge;
    }
  }
  await inBatches(db, steps(), (step) => step());
}

/** Returns whether there was anything to merge, which SQLite tells only by its count of changes. */
function mergeSome(db: Db): boolean {
  const changes = (): number => db.column<number>("SELECT total_changes()")[0] ?? 0;
  const before = changes();
  db.run(`INSERT INTO issue_words (issue_words, rank) VALUES ('merge', ${PAGES_IN_A_MERGE})`);
  return changes() - before >= 2;
}

export function isIndexBehind(db: Db): boolean {
  return db.get("SELECT 1 FROM unindexed_issues") !== undefined;
}

export function indexIssue(db: Db, issueId: number): void {
  if (db.run("DELETE FROM unindexed_issues WHERE issueId = $issueId", { issueId }) === 0) return;
  db.run("DELETE FROM issue_words WHERE rowid = $issueId", { issueId });
  db.run("DELETE FROM issue_mentions WHERE issueId = $issueId", { issueId });
  const issue = db.get<Issue>("SELECT * FROM issues WHERE id = $issueId", { issueId });
  if (!issue) return;

  const remarks = remarksOf(db, issueId);
  db.insert("issue_words", {
    rowid: issueId,
    title: fold(issue.title),
    body: fold(issue.body),
    comments: remarks.map(fold).join(BOUNDARY),
    number: String(issue.number),
  });
  const names = new Set([issue.body, ...remarks].flatMap(namesMentionedIn));
  for (const name of [...names].slice(0, MOST_MENTIONS)) {
    db.run("INSERT OR IGNORE INTO issue_mentions VALUES ($issueId, $name)", { issueId, name });
  }
}

/** In a conversation that is too long, the longest remarks are cut: a bot's logs do not crowd out what people said. */
function remarksOf(db: Db, issueId: number): string[] {
  const share = fairShare(ofLatestRemarks(db, "octet_length(body)", { issueId }), MOST_BYTES);
  return ofLatestRemarks(db, "substr(body, 1, $share)", { issueId, share });
}

function ofLatestRemarks<Value>(db: Db, expression: string, bindings: Bindings): Value[] {
  return ["comments", "reviews"].flatMap((table) => {
    const sql = `SELECT ${expression} FROM ${table} WHERE issueId = $issueId ORDER BY id DESC LIMIT ${MOST_REMARKS}`;
    return db.column<Value>(sql, bindings);
  });
}

/** The greatest length to which all can be cut and fit in the room together. */
function fairShare(lengths: number[], room: number): number {
  let left = room;
  for (const [place, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - place));
    if (length > share) return share;
    left -= length;
  }
  return room;
}

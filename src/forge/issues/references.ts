// Where an issue or pull request has been mentioned, as far as the reader may know.
import type { Actor } from "../../accounts/actor.ts";
import type { Bit, Db } from "../../store/database.ts";
import { type ReadAbility, readableRepositories } from "../readable.ts";
import type { Repository } from "../repositories.ts";
import type { Authored, Issue } from "./issues.ts";

const MOST_SHOWN = 200;

type FromCommit = { kind: "commit"; sha: string };
type FromIssue = Pick<Issue, "kind" | "number" | "state" | "stateReason"> & {
  sourceIssueId: number;
  isDraft: Bit | null;
  mergedAt: number | null;
};
type Row = Authored & (FromCommit | FromIssue) & { id: number; sourceRepositoryId: number; title: string };

export type Reference = Row & { repository: Repository };

const ABILITIES: Record<Row["kind"], ReadAbility> = {
  commit: "repository:read",
  issue: "issue:read",
  pull: "pull:read",
};

const KIND = "coalesce(kind, 'commit')";
const REFERENCES = `
  FROM issue_references AS own LEFT JOIN issues ON issues.id = sourceIssueId LEFT JOIN pulls ON pulls.issueId = issues.id
  WHERE own.issueId = $id`;

/** The latest, oldest first. */
export function referencesTo(db: Db, actor: Actor, { id }: Issue): Reference[] {
  type Source = Pick<Row, "kind" | "sourceRepositoryId">;
  const sources = db.all<Source>(`SELECT DISTINCT ${KIND} AS kind, sourceRepositoryId ${REFERENCES}`, { id });
  const readable = new Map<string, Repository>();
  for (const [kind, those] of Map.groupBy(sources, (source) => source.kind)) {
    const ids = those.map(({ sourceRepositoryId }) => sourceRepositoryId);
    for (const [repositoryId, repository] of readableRepositories(db, actor, ABILITIES[kind], ids)) {
      readable.set(`${kind} ${repositoryId}`, repository);
    }
  }
  if (readable.size === 0) return [];

  // The timeline names the commit that closed it already.
  const rows = db.all<Row>(
    `SELECT own.id, own.authorId, own.author, own.createdAt, sourceRepositoryId, sourceIssueId, ${KIND} AS kind, sha,
            coalesce(title, subject) AS title, number, state, stateReason, isDraft, mergedAt
     ${REFERENCES} AND ${KIND} || ' ' || sourceRepositoryId IN (SELECT value FROM json_each($readable))
       AND coalesce(sha, '') NOT IN (SELECT fields ->> 'sha' FROM timeline_entries
                                     WHERE issueId = $id AND timeline_entries.kind = 'closed_by_commit')
     ORDER BY own.id DESC LIMIT ${MOST_SHOWN}`,
    { id, readable: JSON.stringify([...readable.keys()]) },
  );
  // A commit that is pushed to a fork, and then merged, is one mention.
  const mentions = Map.groupBy(rows.reverse(), (row) => (row.kind === "commit" ? row.sha : row.id));
  return [...mentions.values()].flatMap(([first]) => {
    const repository = first && readable.get(`${first.kind} ${first.sourceRepositoryId}`);
    return repository ? [{ ...first, repository }] : [];
  });
}

// The files of a pull request that somebody has marked as viewed. A mark lapses when its file changes.
import type { ChangedFile, FileVersion } from "../../git/diff.ts";
import type { Db } from "../../store/database.ts";
import type { Pull } from "./pulls.ts";

/** Against another base, the same contents are another change. */
function versionOf({ baseBranch }: Pull, file: FileVersion | null | undefined): string {
  return `${baseBranch} ${file ? `${file.mode} ${file.sha}` : "removed"}`;
}

export function viewedAmong(db: Db, pull: Pull, userId: number, files: ChangedFile[]): Set<string> {
  const sql = "SELECT path, version FROM viewed_files WHERE issueId = $id AND userId = $userId";
  const rows = db.all<{ path: string; version: string }>(sql, { id: pull.id, userId });
  const marks = new Map(rows.map(({ path, version }) => [path, version]));
  const viewed = files.filter(({ path, after }) => marks.get(path) === versionOf(pull, after));
  return new Set(viewed.map(({ path }) => path));
}

/** `file` is what is at the path in the head that was looked at. */
export function markViewed(db: Db, pull: Pull, userId: number, path: string, file: FileVersion | undefined): void {
  const sql = "REPLACE INTO viewed_files (issueId, userId, path, version) VALUES ($id, $userId, $path, $version)";
  db.run(sql, { id: pull.id, userId, path, version: versionOf(pull, file) });
}

export function unmarkViewed(db: Db, { id }: Pull, userId: number, path: string): void {
  db.run("DELETE FROM viewed_files WHERE issueId = $id AND userId = $userId AND path = $path", { id, userId, path });
}

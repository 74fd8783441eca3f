import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { Db } from "../../store/database.ts";
import { selectIn } from "../../store/query.ts";

/** `colour` is six hex digits. */
export type Label = { id: number; name: string; colour: string; description: string };

const PALETTE = ["d9485f", "e08a1e", "2f9e63", "1f9bb4", "4f6fe5", "9061d9", "c2569b", "7a8394"];

export function listLabels(db: Db, repositoryId: number): Label[] {
  return db.all("SELECT * FROM labels WHERE repositoryId = $repositoryId ORDER BY name", { repositoryId });
}

export function labelNamed(db: Db, repositoryId: number, name: string): Label | undefined {
  return db.get("SELECT * FROM labels WHERE repositoryId = $repositoryId AND name = $name", { repositoryId, name });
}

/** By the id of the issue. */
export function labelsOf(db: Db, issueIds: number[]): Map<number, Label[]> {
  const select = "SELECT issueId, id, name, colour, description FROM issue_labels JOIN labels ON id = labelId";
  return byIssue(db, select, issueIds);
}

/** Creates the label, or changes what is given of the one that has this name. */
export function saveLabel(db: Db, repositoryId: number, label: Pick<Label, "name"> & Partial<Label>): Label {
  const { name, colour, description } = label;
  return db.get(
    `INSERT INTO labels (repositoryId, name, colour, description)
     VALUES ($repositoryId, $name, coalesce($colour, $fallback), coalesce($description, ''))
     ON CONFLICT DO UPDATE SET colour = coalesce($colour, colour), description = coalesce($description, description)
     RETURNING *`,
    { repositoryId, name, colour, description, fallback: PALETTE[Bun.hash.crc32(name) % PALETTE.length] },
  ) as Label;
}

/** The issues that have it keep it. */
export function renameLabel(db: Db, repositoryId: number, name: string, newName: string): void {
  const idOf = (wanted: string): number | undefined => labelNamed(db, repositoryId, wanted)?.id;
  const id = idOf(name) ?? refuse("not_found", `There is no label ${quote(name)}.`);
  if ((idOf(newName) ?? id) !== id) refuse("conflict", `There is already a label ${quote(newName)}.`);
  db.update("labels", { id }, { name: newName });
}

export function deleteLabel(db: Db, repositoryId: number, name: string): void {
  const sql = "DELETE FROM labels WHERE repositoryId = $repositoryId AND name = $name";
  if (db.run(sql, { repositoryId, name }) === 0) refuse("not_found", `There is no label ${quote(name)}.`);
}

export type Assignee = { id: number; name: string };

/** By the id of the issue. */
export function assigneesOf(db: Db, issueIds: number[]): Map<number, Assignee[]> {
  return byIssue(db, "SELECT issueId, id, name FROM issue_assignees JOIN accounts ON id = userId", issueIds);
}

function byIssue<Row>(db: Db, select: string, issueIds: number[]): Map<number, Row[]> {
  const rows = selectIn<Row & { issueId: number }>(db, select, "issueId", issueIds, "ORDER BY name");
  return Map.groupBy(rows, ({ issueId }) => issueId);
}

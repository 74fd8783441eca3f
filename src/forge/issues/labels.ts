import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { Db } from "../../store/database.ts";
import type { Issue } from "./issues.ts";

/** `colour` is six hex digits. */
export type Label = { id: number; name: string; colour: string; description: string };

const PALETTE = ["d9485f", "e08a1e", "2f9e63", "1f9bb4", "4f6fe5", "9061d9", "c2569b", "7a8394"];

export function listLabels(db: Db, repositoryId: number): Label[] {
  return db.all("SELECT * FROM labels WHERE repositoryId = $repositoryId ORDER BY name", { repositoryId });
}

export function labelsOf(db: Db, { id }: Issue): Label[] {
  const sql = "SELECT labels.* FROM labels JOIN issue_labels ON labelId = labels.id WHERE issueId = $id ORDER BY name";
  return db.all(sql, { id });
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

export function deleteLabel(db: Db, repositoryId: number, name: string): void {
  const sql = "DELETE FROM labels WHERE repositoryId = $repositoryId AND name = $name";
  if (db.run(sql, { repositoryId, name }) === 0) refuse("not_found", `There is no label ${quote(name)}.`);
}

export type Assignee = { id: number; name: string };

export function assigneesOf(db: Db, { id }: Issue): Assignee[] {
  const sql = "SELECT id, name FROM accounts JOIN issue_assignees ON userId = id WHERE issueId = $id ORDER BY name";
  return db.all(sql, { id });
}

// Which of an organisation's repositories have come, so that each is found again, and one that was deleted stays away.
import * as v from "valibot";
import type { Db } from "../../../store/database.ts";
import { emptyReceipt } from "../records.ts";
import type { ImportContext } from "./import-context.ts";
import { Ledger } from "./ledger.ts";

/** `departed` are the sources of those that came, and have since been deleted or given to another owner. */
export const Arrivals = v.object({
  repositories: v.array(v.object({ source: v.string(), name: v.string(), archived: v.boolean() })),
  departed: v.array(v.string()),
});
export type Arrivals = v.InferOutput<typeof Arrivals>;

type ImportedRepository = { id: number; source: string; name: string; isArchived: number };

export function importedRepositories(db: Db, ownerId: number): ImportedRepository[] {
  return db.all(
    `SELECT id, key AS source, name, isArchived FROM repositories JOIN imported ON repositoryId = id AND kind = 'source'
     WHERE ownerId = $ownerId AND deletedAt IS NULL ORDER BY name`,
    { ownerId },
  );
}

export function arrivalsOf(db: Db, ownerId: number): Arrivals {
  const rows = importedRepositories(db, ownerId);
  const present = new Set(rows.map(({ source }) => source));
  return {
    repositories: rows.map(({ source, name, isArchived }) => ({ source, name, archived: isArchived === 1 })),
    departed: new Ledger(db, "owner", ownerId, emptyReceipt()).keys("repository").filter((key) => !present.has(key)),
  };
}

/** If its organisation has come too, notes that it has, and returns the names of the variables that it gets from that. */
export function joinOrganisation(importing: ImportContext, source: string, organisation: string | undefined): string[] {
  const { ofOwner, repository } = importing;
  if (!organisation || !ofOwner.has("source", organisation)) return [];
  ofOwner.save("repository", source, repository.id);
  return ofOwner.keys("variable");
}

/** A new name would move everybody's remotes, so it is only reported, and once. */
export function noticeRename(importing: ImportContext, source: string, name: string): void {
  const earlier = importing.entry("source", source)?.agreed.name;
  if (earlier && earlier !== name) {
    importing.note(
      `${earlier} is now called ${name} on ${importing.host}. Here it is still ${importing.repository.fullName}.`,
    );
  }
  importing.save("source", source, 0, { name });
}

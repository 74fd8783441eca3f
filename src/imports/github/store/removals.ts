// What the source has deleted since it was imported.
import { quote } from "../../../common/words.ts";
import type { Removal } from "../records.ts";
import { withdrawComment } from "./comments.ts";
import type { ImportContext } from "./import-context.ts";
import { arrived } from "./issues.ts";
import { withdrawVariable } from "./settings.ts";

/** An issue, a release or a guard is too much to lose by itself, so it is only reported, and once. */
export function storeRemoval(importing: ImportContext, { kind, key, may_be_hidden }: Removal): void {
  const entry = importing.entry(kind, key);
  if (!entry) return;
  if (kind === "comment" || kind === "review comment") withdrawComment(importing, kind, key);
  else if (kind === "variable") withdrawVariable(importing, key);
  else {
    const mark = may_be_hidden ? "hidden" : "removed";
    if (entry.agreed.mark === "removed" || entry.agreed.mark === mark) return;
    const fate = may_be_hidden
      ? `is not shown by ${importing.host} to this token, which may not see drafts. It is kept here.`
      : `is no longer on ${importing.host}, and is kept here.`;
    importing.note(`${nameOf(importing, { kind, key })} ${fate}`);
    importing.save(kind, key, entry.localId, { ...entry.agreed, mark });
  }
}

function nameOf(importing: ImportContext, { kind, key }: Removal): string {
  if (kind === "issue" || kind === "pull request") return `#${arrived(importing, Number(key))?.number}`;
  if (kind !== "release") return `The ${kind} ${quote(key)}`;
  const id = importing.idOf(kind, key);
  const [tag = key] = importing.app.db.column<string>("SELECT tag FROM releases WHERE id = $id", { id });
  return `The release ${quote(tag)}`;
}

// Labels. The ledger knows each by its name at the source, and by its id there notices when that name changes.
import { quote } from "../../../common/words.ts";
import { type Label, labelNamed, saveLabel } from "../../../forge/issues/labels.ts";
import type { LabelName, Records } from "../records.ts";
import type { ImportContext } from "./import-context.ts";

/** It may have been renamed here, or deleted and made again. */
function labelFor(importing: ImportContext, key: string): Label | undefined {
  const { db } = importing.app;
  const imported = db.get<Label>("SELECT * FROM labels WHERE id = $id", { id: importing.idOf("label", key) });
  return imported ?? labelNamed(db, importing.repository.id, key);
}

/** Returns its key in the ledger, which stays the old name for as long as the new one is in conflict. */
export function followLabelRename(importing: ImportContext, { id, name }: LabelName): string {
  if (!id) return name;
  const earlier = importing.entry("label name", id)?.agreed.name;
  if (earlier === name) return name;
  if (earlier !== undefined && !renameLabelHere(importing, earlier, name)) return earlier;
  importing.save("label name", id, 0, { name });
  return name;
}

/** False if there is a conflict. */
function renameLabelHere(importing: ImportContext, earlier: string, name: string): boolean {
  const { app, repository } = importing;
  const here = labelFor(importing, earlier);
  if (here && here.name !== name) {
    const namesake = labelNamed(app.db, repository.id, name);
    const what = `The label ${quote(earlier)}`;
    if (namesake && namesake.id !== here.id) {
      importing.conflict(`${what} has been given a name that another has here: ${quote(name)}.`);
      return false;
    }
    if (here.name.toLowerCase() !== earlier.toLowerCase()) {
      importing.conflict(`${what} changed on both sides: name.`);
      return false;
    }
    app.db.update("labels", { id: here.id }, { name });
    importing.count("changed", "label name");
  }
  const entry = importing.entry("label", earlier);
  importing.forget("label", earlier);
  if (entry) importing.save("label", name, here?.id ?? entry.localId, entry.agreed);
  return true;
}

export function storeLabel(importing: ImportContext, label: Records["labels"][number]): void {
  const { app, repository } = importing;
  const { name, color, description } = label;
  const key = followLabelRename(importing, label);
  const here = labelFor(importing, key);
  const ours = here && { colour: here.colour, description: here.description };
  const theirs = {
    colour: /^[\da-f]{6}$/i.test(color) ? color.toLowerCase() : (here?.colour ?? "7a8394"),
    description,
  };
  const pair = { kind: "label", key, what: `The label ${quote(name)}`, ours, theirs } as const;
  importing.keepInStep(pair, (fields) => saveLabel(app.db, repository.id, { name: here?.name ?? name, ...fields }).id);
}

/** The ids of the labels that are wanted here, which one that was deleted here is not. */
export function labelIdsOf(importing: ImportContext, labels: LabelName[]): number[] {
  const { app, repository } = importing;
  return labels.map((label) => {
    const key = followLabelRename(importing, label);
    const id = labelFor(importing, key)?.id ?? importing.idOf("label", key);
    if (id) return id;
    const made = saveLabel(app.db, repository.id, { name: label.name });
    importing.record("label", key, made.id, { colour: made.colour, description: made.description });
    return made.id;
  });
}

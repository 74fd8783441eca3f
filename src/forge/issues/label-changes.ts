// Making, changing and deleting a repository's labels, each of which is an event.
import type { Sender } from "../../accounts/actor.ts";
import type { ChangeContext } from "../change-context.ts";
import * as labels from "./labels.ts";

export type LabelActivity = {
  action: "created" | "edited" | "deleted";
  label: labels.Label;
  before?: labels.Label;
  sender: Sender;
};

declare module "../../store/outbox.ts" {
  interface Events {
    "label.activity": LabelActivity;
  }
}

/** Creates the label, or changes what is given of the one that has this name. */
export function putLabel(
  { app, repository, sender }: ChangeContext,
  { name, newName, ...details }: Pick<labels.Label, "name"> & Partial<labels.Label> & { newName?: string },
): labels.Label {
  const before = labels.labelNamed(app.db, repository.id, name);
  if (newName) labels.renameLabel(app.db, repository.id, name, newName);
  const label = labels.saveLabel(app.db, repository.id, { ...details, name: newName ?? name });
  if (!Bun.deepEquals(before, label)) {
    app.outbox.emit(repository.id, "label.activity", { action: before ? "edited" : "created", label, before, sender });
  }
  return label;
}

export function removeLabel({ app, repository, sender }: ChangeContext, name: string): void {
  const label = labels.labelNamed(app.db, repository.id, name);
  labels.deleteLabel(app.db, repository.id, name);
  if (label) app.outbox.emit(repository.id, "label.activity", { action: "deleted", label, sender });
}

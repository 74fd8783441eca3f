import { log } from "../common/log.ts";
import { repositoryById } from "../forge/repositories.ts";
import type { App } from "../store/app.ts";
import type { Event } from "../store/outbox.ts";
import { type Message, tell } from "./inbox.ts";

/** It waits for an administrator's decision, as a gate does. */
export function tellTagMoved(app: App, { repositoryId, uses, sha, movedTo }: Event<"action.tag_moved">): void {
  const repository = repositoryById(app.db, repositoryId);
  log("error", "an action's exact tag has moved, and runs keep its first commit", { uses, sha, moved_to: movedTo });
  if (!repository) return;
  const message: Message = {
    key: `tag ${uses} ${movedTo}`,
    kind: "gates",
    title: `The tag of ${uses} has moved`,
    body: `It was ${sha} and is now ${movedTo}. Runs keep the old commit until you accept the move at ${app.url}/instance/actions.`,
    path: "/settings/actions",
  };
  const administrators = app.db.column<number>("SELECT id FROM accounts WHERE isAdmin");
  app.db.transaction(() => {
    for (const id of administrators) tell(app, repository, id, message);
  });
}

// What GitHub says of one repository beyond what it says in a list.
import { can } from "../../forge/access.ts";
import { readableRepositories } from "../../forge/readable.ts";
import { usersWatching } from "../../forge/watching.ts";
import { Nothing } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";
import { summarise } from "./repository-shapes.ts";

export const queryStanding = repositoryQuery({
  ability: "repository:see",
  input: Nothing,
  read: ({ app, actor, repository }) => {
    const { db } = app;
    const parentId = repository.forkOfId ?? 0;
    return {
      parent: readableRepositories(db, actor, "repository:see", [parentId]).get(parentId),
      mayPush: can(db, actor, repository, "repository:push"),
      mayAdminister: can(db, actor, repository, "repository:settings"),
      watchers: usersWatching(db, repository, ["all", "new"]).length,
      sshUrl: summarise(app, actor, repository).ssh_url,
    };
  },
});

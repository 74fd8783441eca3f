import * as v from "valibot";
import { setWatchLevel, WATCH_LEVELS, watchLevelOf } from "../../forge/watching.ts";
import { Nothing } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";

const Watching = v.object({ level: v.picklist(WATCH_LEVELS) });

export const showWatching = repositoryOperation({
  route: "GET /api/repos/watch",
  summary: "Read how much the caller hears of a repository",
  ability: "repository:see",
  input: Nothing,
  output: Watching,
  read: ({ app, repository, sender }) => ({ level: watchLevelOf(app.db, repository, sender.id) }),
});

export const watchRepository = repositoryOperation({
  route: "POST /api/repos/watch",
  summary: "Choose how much the caller hears of a repository's issues and pull requests",
  ability: "repository:watch",
  audit: "watching.changed",
  input: Watching,
  output: Watching,
  commit: ({ app, repository, sender }, { level }) => {
    setWatchLevel(app.db, repository, sender.id, level);
    return { level };
  },
});

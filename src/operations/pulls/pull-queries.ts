import * as v from "valibot";
import { findPull } from "../../forge/pulls/pulls.ts";
import { PathId } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";

/** As on GitHub, merging needs no scope but contents, so a token that may merge may not be able to show the pull request. */
export const queryPullToMerge = repositoryQuery({
  ability: "pull:merge",
  input: v.object({ number: PathId }),
  read: ({ app, repository }, { number }) => findPull(app.db, repository, number),
});

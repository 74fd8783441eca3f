import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { coveredFilesOf } from "../../coverage/subject.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { omittable } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";

/** For marking lines. `sha` is a commit's whole id, and with `pull` it may be any head that that has had. */
export const queryCoveredFiles = repositoryQuery({
  ability: "check:read",
  input: v.object({ sha: v.string(), pull: omittable(Positive) }),
  read: ({ app, repository }, { sha, pull }) => {
    return coveredFilesOf(app, repository, { sha, pull: pull ? findPull(app.db, repository, pull) : undefined });
  },
});

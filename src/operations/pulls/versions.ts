import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { isoTime } from "../../common/time.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { lastReviewed, listVersions } from "../../forge/pulls/versions.ts";
import { Time } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";

export const listPullVersions = repositoryOperation({
  route: "GET /api/repos/pulls/versions",
  summary: "List the heads that a pull request has had, oldest first",
  ability: "pull:read",
  input: v.object({ number: Positive }),
  output: v.object({
    versions: v.array(v.object({ number: v.number(), sha: v.string(), created_at: Time })),
    reviewed: v.pipe(v.nullable(v.number()), v.description("The version that the caller last reviewed.")),
  }),
  read: ({ app: { db }, repository, actor }, { number }) => {
    const pull = findPull(db, repository, number);
    const versions = listVersions(db, pull);
    const reviewed = actor.kind === "user" ? lastReviewed(db, pull, versions, actor.user.id) : undefined;
    return {
      versions: versions.map((each) => ({
        number: each.number,
        sha: each.headSha,
        created_at: isoTime(each.createdAt),
      })),
      reviewed: reviewed?.number ?? null,
    };
  },
});

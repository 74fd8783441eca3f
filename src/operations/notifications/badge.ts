import * as v from "valibot";
import { can } from "../../forge/access.ts";
import { findRepository } from "../../forge/repositories.ts";
import { badgeOf, UNKNOWN_BADGE } from "../../notifications/badge.ts";
import { omittable } from "../fields.ts";
import { Download } from "../files.ts";
import { openOperation } from "../operation.ts";

const Word = v.optional(v.string(), "");

export const showBadge = openOperation({
  route: "GET /api/repos/badge",
  summary:
    "Draw whether a workflow passes on a branch. What is missing, private or has never run gets the same picture",
  input: v.object({ owner: Word, repo: Word, workflow: Word, branch: omittable(v.string()) }),
  output: v.instance(Download),
  read: ({ app: { db }, actor }, { owner, repo, workflow, branch }) => {
    const repository = findRepository(db, owner, repo);
    const isVisible = repository && can(db, actor, repository, "workflow:read");
    return new Download("image/svg+xml", isVisible ? badgeOf(db, repository, workflow, branch) : UNKNOWN_BADGE);
  },
});

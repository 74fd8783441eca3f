// Checks for GitHub's API, which keeps statuses and check runs apart.
import * as v from "valibot";
import { CHECK_STATES, findCheck, latestStatuses, pageOfCheckRuns } from "../../forge/checks.ts";
import { requireCommit } from "../../forge/revisions.ts";
import { Name, omittable, PAGE_FIELDS, PathId } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";
import { summariseCheck } from "./check-shapes.ts";

export const queryCheck = repositoryQuery({
  ability: "check:read",
  input: v.object({ id: PathId }),
  read: ({ app, repository }, { id }) => summariseCheck(findCheck(app.db, repository.id, id)),
});

export const queryCheckRuns = repositoryQuery({
  ability: "check:read",
  input: v.object({
    ref: Name,
    name: omittable(v.string()),
    states: v.optional(v.array(v.picklist(CHECK_STATES))),
    ...PAGE_FIELDS,
  }),
  read: async ({ app, repository }, input) => {
    const sha = await requireCommit(app, repository, input.ref);
    const { rows, total } = pageOfCheckRuns(app.db, { ...input, repositoryId: repository.id, sha }, input);
    return { checks: rows.map(summariseCheck), total };
  },
});

/** Whole, because their combined state takes them all. */
export const queryStatuses = repositoryQuery({
  ability: "check:read",
  input: v.object({ ref: Name }),
  read: async ({ app, repository }, { ref }) => {
    const sha = await requireCommit(app, repository, ref);
    return { sha, statuses: latestStatuses(app.db, repository.id, sha).map(summariseCheck) };
  },
});

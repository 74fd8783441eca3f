// What a run was trusted with, and whose code it ran.
import * as v from "valibot";
import { actionsOfRun } from "../../actions/resolve.ts";
import { Positive } from "../../common/fields.ts";
import { explainPermissions } from "../../engine/claims/permissions.ts";
import { findJob } from "../../engine/records/jobs.ts";
import { findRun } from "../../engine/records/runs.ts";
import { repositoryOperation } from "../operation.ts";

const Levels = v.record(v.string(), v.picklist(["read", "write"]));

export const showJobPermissions = repositoryOperation({
  route: "GET /api/repos/workflow-runs/permissions",
  summary: "Read what a job's token may do, what was asked for and has no equivalent here, and what decided",
  ability: "workflow:read",
  input: v.object({ job: Positive }),
  output: v.object({ granted: Levels, no_equivalent: Levels, reason: v.string() }),
  read: ({ app, repository }, { job }) => {
    const { granted, noEquivalent, reason } = explainPermissions(app, findJob(app.db, repository.id, job));
    return { granted, no_equivalent: noEquivalent, reason };
  },
});

export const listRunActions = repositoryOperation({
  route: "GET /api/repos/workflow-runs/actions",
  summary: "List the commit that each remote action of a run resolved to, nested ones included",
  ability: "workflow:read",
  input: v.object({ number: Positive }),
  output: v.object({ actions: v.array(v.object({ repository: v.string(), ref: v.string(), sha: v.string() })) }),
  read: ({ app, repository }, { number }) => ({
    actions: actionsOfRun(app.db, findRun(app.db, repository, number).id),
  }),
});

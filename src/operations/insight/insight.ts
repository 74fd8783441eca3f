import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { findWorkflow } from "../../engine/dispatch/workflows.ts";
import { buildReport } from "../../insight/report.ts";
import { Report } from "../../insight/shapes.ts";
import { Name, omittable } from "../fields.ts";
import { instanceOperation, repositoryOperation } from "../operation.ts";

const Days = v.optional(v.pipe(Positive, v.maxValue(365), v.description("Whole days in UTC, up to today.")), 30);

export const showRepositoryInsight = repositoryOperation({
  route: "GET /api/repos/insight",
  summary: "Report on the runs of a repository, or of one of its workflows",
  ability: "workflow:read",
  input: v.object({ days: Days, workflow: omittable(Name) }),
  output: Report,
  read: ({ app, repository }, { days, workflow }) => {
    const workflowId = workflow ? findWorkflow(app.db, repository, workflow).id : undefined;
    return buildReport(app, { repositoryId: repository.id, workflowId }, days);
  },
});

export const showInstanceInsight = instanceOperation({
  route: "GET /api/instance/insight",
  summary: "Report on every repository's runs, and on how busy the runners were",
  ability: "instance:insight",
  input: v.object({ days: Days }),
  output: Report,
  read: ({ app }, { days }) => buildReport(app, {}, days),
});

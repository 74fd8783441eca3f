import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import * as milestones from "../../forge/issues/milestones.ts";
import { Direction, Moment, Name, Nothing, omittable, PAGE_FIELDS, PAGE_INFO } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import { issueOrPull, requirePart } from "./access.ts";
import { Body, State, StateFilter } from "./fields.ts";
import { MilestoneSummary, summariseMilestone } from "./shapes.ts";

const OneMilestone = v.object({ milestone: MilestoneSummary, ...recordField<milestones.Milestone>() });

function oneMilestone(context: RepositoryContext, milestone: milestones.Milestone): v.InferOutput<typeof OneMilestone> {
  return { milestone: summariseMilestone(context, milestone), [RECORD]: milestone };
}

/** A milestone holds both kinds, so the scope of either will do. */
function milestoneFor(context: RepositoryContext, number: number, part: "read" | "manage"): milestones.Milestone {
  requirePart(context, { kind: "pull" }, part);
  return milestones.findMilestone(context.app.db, context.repository, number);
}

const NoDate = v.pipe(
  v.literal(""),
  v.transform(() => null),
);
const DueOn = v.nullish(v.union([NoDate, Moment], "must be a date, like 2030-01-31, or empty for none"));

export const listMilestones = repositoryOperation({
  route: "GET /api/repos/milestones",
  summary: "List milestones, by default the open ones with the soonest due first",
  ability: "repository:see",
  requires: issueOrPull("read"),
  input: v.object({
    state: v.optional(StateFilter, "open"),
    sort: omittable(v.picklist(["due_on", "completeness"])),
    direction: Direction,
    ...PAGE_FIELDS,
  }),
  output: v.object({ milestones: v.array(MilestoneSummary), ...PAGE_INFO, ...recordField<milestones.Milestone[]>() }),
  read: (context, search) => {
    requirePart(context, { kind: "pull" }, "read");
    const { rows, ...info } = milestones.listMilestones(context.app.db, context.repository, search);
    return { milestones: rows.map((milestone) => summariseMilestone(context, milestone)), ...info, [RECORD]: rows };
  },
});

export const showMilestone = repositoryOperation({
  route: "GET /api/repos/milestones/show",
  summary: "Read a milestone",
  ability: "repository:see",
  requires: issueOrPull("read"),
  input: v.object({ number: Positive }),
  output: OneMilestone,
  read: (context, { number }) => oneMilestone(context, milestoneFor(context, number, "read")),
});

export const createMilestone = repositoryOperation({
  route: "POST /api/repos/milestones",
  summary: "Create a milestone",
  ability: "repository:see",
  requires: issueOrPull("manage"),
  audit: "milestone.created",
  input: v.object({ title: Name, description: v.optional(Body, ""), state: v.optional(State, "open"), due_on: DueOn }),
  output: OneMilestone,
  commit: (context, { due_on: dueAt = null, ...details }) => {
    requirePart(context, { kind: "pull" }, "manage");
    return oneMilestone(context, milestones.createMilestone(context, { ...details, dueAt }));
  },
});

export const updateMilestone = repositoryOperation({
  route: "POST /api/repos/milestones/update",
  summary: "Edit, close or reopen a milestone",
  ability: "repository:see",
  requires: issueOrPull("manage"),
  audit: "milestone.updated",
  input: v.object({
    number: Positive,
    title: v.optional(Name),
    description: v.optional(Body),
    state: omittable(State),
    due_on: DueOn,
  }),
  output: OneMilestone,
  commit: (context, { number, due_on: dueAt, ...changes }) => {
    const milestone = milestones.changeMilestone(context, milestoneFor(context, number, "manage"), {
      ...changes,
      dueAt,
    });
    context.addToAudit({ title: milestone.title });
    return oneMilestone(context, milestone);
  },
});

export const deleteMilestone = repositoryOperation({
  route: "POST /api/repos/milestones/delete",
  summary: "Delete a milestone. Its issues and pull requests stay",
  ability: "repository:see",
  requires: issueOrPull("manage"),
  audit: "milestone.deleted",
  input: v.object({ number: Positive }),
  output: Nothing,
  commit: (context, { number }) => {
    const milestone = milestoneFor(context, number, "manage");
    milestones.deleteMilestone(context, milestone);
    context.addToAudit({ title: milestone.title });
    return {};
  },
});

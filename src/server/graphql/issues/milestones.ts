import { milestonePath } from "../../../common/links.ts";
import type { Milestone } from "../../../forge/issues/milestones.ts";
import type { Repository } from "../../../forge/repositories.ts";
import { WHOLE } from "../../../operations/batch-query.ts";
import { queryMilestones } from "../../../operations/issues/issue-batches.ts";
import { connectionType, listConnection, matches, type Ordering, type Paging, sorted } from "../connections.ts";
import { type Definition, enumType, extension, objectType } from "../definitions.ts";
import { addressFields, authorNode, type Held, held, ID, IN_REPOSITORY } from "../nodes.ts";
import { CLOSABLE } from "./issues.ts";
import { issueLists } from "./lists.ts";

export type MilestoneNode = Held<Milestone>;

const SORTS = {
  NUMBER: ({ number }: Milestone) => number,
  CREATED_AT: ({ createdAt }: Milestone) => createdAt,
  UPDATED_AT: ({ updatedAt }: Milestone) => updatedAt,
  DUE_DATE: ({ dueAt }: Milestone) => dueAt ?? Number.MAX_SAFE_INTEGER,
};

type MilestoneSearch = Paging & { states?: string[]; query?: string; orderBy?: Ordering<keyof typeof SORTS> };

export const MILESTONES: Definition[] = [
  objectType<MilestoneNode>("Milestone implements Node & Closable & UniformResourceLocatable", {
    ...ID,
    ...IN_REPOSITORY,
    ...CLOSABLE,
    ...addressFields<MilestoneNode>((milestone) => milestonePath(milestone.repository, milestone)),
    ...issueLists<MilestoneNode>(({ repository, number }) => ({ repository, within: { milestone_number: number } })),
    "number: Int!": ({ number }) => number,
    "title: String!": ({ title }) => title,
    "description: String": ({ description }) => description,
    "state: MilestoneState!": ({ state }) => state.toUpperCase(),
    "creator: Actor": authorNode,
    "dueOn: DateTime": ({ dueAt }) => dueAt,
    "createdAt: DateTime!": ({ createdAt }) => createdAt,
    "updatedAt: DateTime!": ({ updatedAt }) => updatedAt,
    "openIssueCount: Int!": ({ openIssues }) => openIssues,
    "closedIssueCount: Int!": ({ closedIssues }) => closedIssues,
    "progressPercentage: Float!": ({ openIssues, closedIssues }) =>
      (100 * closedIssues) / (openIssues + closedIssues || 1),
  }),
  "enum MilestoneState { OPEN CLOSED }",
  enumType("MilestoneOrderField", SORTS),
  "input MilestoneOrder { field: MilestoneOrderField!, direction: OrderDirection! }",
  ...connectionType("Milestone"),
  extension<Repository>("Repository", {
    "milestone(number: Int!): Milestone": async (repository, context, { number }: { number: number }) => {
      const milestone = (await context.load(queryMilestones, repository, WHOLE))?.find(
        (each) => each.number === number,
      );
      return milestone && held("Milestone", repository, milestone);
    },
    "milestones(states: [MilestoneState!], query: String, orderBy: MilestoneOrder): MilestoneConnection": async (
      repository,
      context,
      search: MilestoneSearch,
    ) => {
      const { states = [], query, orderBy } = search;
      const all = (await context.load(queryMilestones, repository, WHOLE)) ?? [];
      const inState = all.filter(({ state }) => states.length === 0 || states.includes(state.toUpperCase()));
      const found = inState.filter(({ title }) => matches(query, title));
      const ordered = orderBy ? sorted(found, orderBy, SORTS) : found;
      return listConnection(ordered, search, (milestone) => held("Milestone", repository, milestone));
    },
  }),
];

import { refuse } from "../../../common/refusal.ts";
import type { Label } from "../../../forge/issues/labels.ts";
import type { Repository } from "../../../forge/repositories.ts";
import { WHOLE } from "../../../operations/batch-query.ts";
import { queryLabels } from "../../../operations/issues/issue-batches.ts";
import { deleteLabel, saveLabel } from "../../../operations/issues/issues.ts";
import {
  type Connection,
  connectionType,
  listConnection,
  matches,
  type Ordering,
  type Paging,
  sorted,
} from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import {
  constants,
  type Definition,
  enumType,
  extension,
  type Fields,
  interfaceType,
  mutation,
  objectType,
} from "../definitions.ts";
import { requireNode } from "../lookup.ts";
import { addressFields, type Held, held, ID, IN_REPOSITORY, type IssueNode } from "../nodes.ts";
import { issueLists } from "./lists.ts";

export type LabelNode = Held<Label>;

const SORTS = { CREATED_AT: ({ id }: Label) => id, NAME: ({ name }: Label) => name.toLowerCase() };
const ORDER = "orderBy: LabelOrder = { field: CREATED_AT, direction: ASC }";

type LabelSearch = Paging & { query?: string; orderBy?: Ordering<keyof typeof SORTS> };
type LabelDetails = { name: string; color?: string; description?: string };

function labelConnection(repository: Repository, labels: Label[], search: LabelSearch): Connection {
  const found = labels.filter(({ name, description }) => matches(search.query, name, description));
  const ordered = search.orderBy ? sorted(found, search.orderBy, SORTS) : found;
  return listConnection(ordered, search, (label) => held("Label", repository, label));
}

async function labelNamed(
  context: GraphQLContext,
  repository: Repository,
  name: string,
): Promise<LabelNode | undefined> {
  const labels = await context.load(queryLabels, repository, WHOLE);
  const label = labels?.find((each) => each.name.toLowerCase() === name.trim().toLowerCase());
  return label && held("Label", repository, label);
}

export const LABELABLE: Fields<IssueNode> = {
  [`labels(${ORDER}): LabelConnection`]: ({ repository, labels }, _, search: LabelSearch) => {
    return labelConnection(repository, labels, search);
  },
};

export const LABELS: Definition[] = [
  interfaceType("Labelable", LABELABLE),
  objectType<LabelNode>("Label implements Node", {
    ...ID,
    ...IN_REPOSITORY,
    ...addressFields<LabelNode>(
      ({ repository, name }) => `/${repository.fullName}/issues?${new URLSearchParams({ label: name })}`,
    ),
    ...issueLists<LabelNode>(({ repository, name }) => ({ repository, within: { label: name } })),
    "name: String!": ({ name }) => name,
    "color: String!": ({ colour }) => colour,
    "description: String": ({ description }) => description,
    ...constants({ "isDefault: Boolean!": false, "createdAt: DateTime": null, "updatedAt: DateTime": null }),
  }),
  enumType("LabelOrderField", SORTS),
  "input LabelOrder { field: LabelOrderField!, direction: OrderDirection! }",
  connectionType("Label"),
  extension<Repository>("Repository", {
    "label(name: String!): Label": (repository, context, { name }: LabelDetails) =>
      labelNamed(context, repository, name),
    [`labels(query: String, ${ORDER}): LabelConnection`]: async (repository, context, search: LabelSearch) => {
      return labelConnection(repository, (await context.load(queryLabels, repository, WHOLE)) ?? [], search);
    },
  }),

  mutation("createLabel", {
    input: "repositoryId: ID!, name: String!, color: String!, description: String",
    payload: "label: Label",
    run: async (context, { repositoryId, name, color, description }: LabelDetails & { repositoryId: string }) => {
      const repository = await requireNode<Repository>(context, repositoryId, "Repository");
      if (await labelNamed(context, repository, name)) refuse("conflict", "Name has already been taken");
      const { label } = await context.call(saveLabel, repository, { name, colour: color, description });
      return { label: held("Label", repository, label) };
    },
  }),
  mutation("updateLabel", {
    input: "id: ID!, name: String, color: String, description: String",
    payload: "label: Label",
    run: async (context, { id, name: new_name, color, description }: Partial<LabelDetails> & { id: string }) => {
      const { repository, name } = await requireNode<LabelNode>(context, id, "Label");
      const { label } = await context.call(saveLabel, repository, { name, new_name, colour: color, description });
      return { label: held("Label", repository, label) };
    },
  }),
  mutation("deleteLabel", {
    input: "id: ID!",
    run: async (context, { id }: { id: string }) => {
      const { repository, name } = await requireNode<LabelNode>(context, id, "Label");
      return context.call(deleteLabel, repository, { name });
    },
  }),
].flat();

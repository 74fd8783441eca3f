// Types of which there are no objects here. A query has to be valid to be told that a list is empty, so each has the
// fields that gh names.
import { connectionType } from "./connections.ts";
import { type Definition, declared } from "./definitions.ts";

function order(name: string, fields: string): string {
  return `enum ${name}Field { ${fields} } input ${name} { field: ${name}Field!, direction: OrderDirection! }`;
}

function connections(...nodes: string[]): Definition[] {
  return nodes.flatMap((node) => connectionType(node));
}

const CLASSIC_PROJECTS: Definition[] = [
  "type Project { id: ID! name: String! number: Int! body: String resourcePath: URI! }",
  "type ProjectColumn { name: String! }",
  "type ProjectCard { project: Project! column: ProjectColumn }",
  "enum ProjectState { OPEN CLOSED }",
  order("ProjectOrder", "NAME CREATED_AT UPDATED_AT"),
  ...connections("Project", "ProjectCard"),
];

/** By kind, what an item's value has beside its field. */
const VALUES = {
  Date: "date: Date",
  Iteration: "title: String! startDate: Date! duration: Int! iterationId: String!",
  Label: "labels: LabelConnection",
  Milestone: "milestone: Milestone",
  Number: "number: Float",
  PullRequest: "pullRequests: PullRequestConnection",
  Repository: "repository: Repository",
  Reviewer: "reviewers: RequestedReviewerConnection",
  SingleSelect: "name: String optionId: String",
  Text: "text: String",
  User: "users: UserConnection",
};

const valueType = (kind: string): string => `ProjectV2ItemField${kind}Value`;
const PROJECT_FIELD = "id: ID! name: String! dataType: ProjectV2FieldType!";

const PROJECTS: Definition[] = [
  declared(
    "type ProjectV2",
    "id: ID! number: Int! title: String! shortDescription: String readme: String owner: ProjectV2Owner!",
    "public: Boolean! closed: Boolean! resourcePath: URI! url: URI!",
    "fields: ProjectV2FieldConfigurationConnection!",
    "items: ProjectV2ItemConnection!",
  ),
  "interface ProjectV2Owner { id: ID! }",
  "extend type User implements ProjectV2Owner",
  "extend type Organization implements ProjectV2Owner",
  order("ProjectV2Order", "NUMBER TITLE CREATED_AT UPDATED_AT"),

  `type ProjectV2Field { ${PROJECT_FIELD} }`,
  `type ProjectV2IterationField { ${PROJECT_FIELD} }`,
  `type ProjectV2SingleSelectField { ${PROJECT_FIELD} options: [ProjectV2SingleSelectFieldOption!]! }`,
  "type ProjectV2SingleSelectFieldOption { id: String! name: String! }",
  "union ProjectV2FieldConfiguration = ProjectV2Field | ProjectV2IterationField | ProjectV2SingleSelectField",
  "enum ProjectV2FieldType { TEXT }",

  declared(
    "type ProjectV2Item",
    "id: ID! project: ProjectV2! content: ProjectV2ItemContent fieldValueByName(name: String!): ProjectV2ItemFieldValue",
    "fieldValues: ProjectV2ItemFieldValueConnection!",
  ),
  "type DraftIssue { id: ID! title: String! body: String! }",
  "union ProjectV2ItemContent = DraftIssue | Issue | PullRequest",
  ...Object.entries(VALUES).map(([kind, fields]) => {
    return declared(`type ${valueType(kind)}`, "field: ProjectV2FieldConfiguration!", fields);
  }),
  `union ProjectV2ItemFieldValue = ${Object.keys(VALUES).map(valueType).join(" | ")}`,
  "scalar Date",
  ...connections("ProjectV2", "ProjectV2FieldConfiguration", "ProjectV2Item", "ProjectV2ItemFieldValue"),
  ...connections("RequestedReviewer"),
];

const DISCUSSIONS: Definition[] = [
  declared(
    "type Discussion",
    "id: ID! number: Int! title: String! body: String! url: URI! author: Actor category: DiscussionCategory!",
    "closed: Boolean! locked: Boolean! stateReason: DiscussionStateReason reactionGroups: [ReactionGroup!]",
    "isAnswered: Boolean answerChosenAt: DateTime answerChosenBy: Actor",
    "createdAt: DateTime! updatedAt: DateTime! closedAt: DateTime",
    "labels: LabelConnection",
  ),
  "type DiscussionCategory { id: ID! name: String! slug: String! emoji: String! isAnswerable: Boolean! }",
  "enum DiscussionState { OPEN CLOSED }",
  "enum DiscussionStateReason { RESOLVED }",
  order("DiscussionOrder", "CREATED_AT UPDATED_AT"),
  ...connections("Discussion", "DiscussionCategory"),
];

const GISTS: Definition[] = [
  "type Gist { name: String! description: String isPublic: Boolean! updatedAt: DateTime! files: [GistFile] }",
  "type GistFile { name: String text: String }",
  "enum GistPrivacy { ALL PUBLIC SECRET }",
  order("GistOrder", "CREATED_AT UPDATED_AT PUSHED_AT"),
  ...connections("Gist"),
];

const RULESETS: Definition[] = [
  declared(
    "type RepositoryRuleset",
    "databaseId: Int name: String! target: RepositoryRulesetTarget enforcement: RuleEnforcement! source: RuleSource!",
    "rules: RepositoryRuleConnection",
  ),
  "type RepositoryRule { id: ID! }",
  "enum RepositoryRulesetTarget { BRANCH TAG }",
  "enum RuleEnforcement { ACTIVE }",
  "union RuleSource = Repository | Organization",
  ...connections("RepositoryRuleset", "RepositoryRule"),
];

const OTHERS: Definition[] = [
  "type IssueType { id: ID! name: String! description: String color: IssueTypeColor! }",
  "enum IssueTypeColor { GRAY }",
  "type SubIssuesSummary { total: Int! completed: Int! percentCompleted: Int! }",
  "type LinkedBranch { id: ID! ref: Ref }",
  "type License { key: String! name: String! nickname: String spdxId: String }",
  "type CodeOfConduct { key: String! name: String! url: URI }",
  "type FundingLink { platform: FundingPlatform! url: URI! }",
  "enum FundingPlatform { CUSTOM }",
  "type Topic { name: String! }",
  "type RepositoryTopic { topic: Topic! }",
  ...connections("IssueType", "LinkedBranch", "RepositoryTopic"),
];

export const ABSENT_TYPES: Definition[] = [CLASSIC_PROJECTS, PROJECTS, DISCUSSIONS, GISTS, RULESETS, OTHERS].flat();

// What GitHub has and we lack, as far as clients ask for it along with other things. Each list is empty, so they carry on.
import { ABSENT_TYPES } from "./absent-types.ts";
import { EMPTY_CONNECTION } from "./connections.ts";
import { constants, type Definition, extension } from "./definitions.ts";

function absent(type: string, values: Record<string, unknown>): Definition {
  return extension(type, constants(values));
}

function empty(...signatures: string[]): Record<string, unknown> {
  return Object.fromEntries(signatures.map((signature) => [signature, EMPTY_CONNECTION]));
}

function nothing(...signatures: string[]): Record<string, unknown> {
  return Object.fromEntries(signatures.map((signature) => [signature, null]));
}

function never(...names: string[]): Record<string, unknown> {
  return Object.fromEntries(names.map((name) => [`${name}: Boolean!`, false]));
}

const PROJECTS_V2 =
  "projectsV2(query: String, orderBy: ProjectV2Order = { field: NUMBER, direction: DESC }): ProjectV2Connection!";
const PROJECTS = "projects(states: [ProjectState!], orderBy: ProjectOrder): ProjectConnection!";
const PROJECT_PLACES = ["projectCards: ProjectCardConnection!", "projectItems: ProjectV2ItemConnection"];
const DISCUSSIONS = `discussions(states: [DiscussionState!] = [], categoryId: ID = null, answered: Boolean = null,
  orderBy: DiscussionOrder = { field: UPDATED_AT, direction: DESC }): DiscussionConnection!`;
const RULESETS = "rulesets(includeParents: Boolean = true): RepositoryRulesetConnection";

export const ABSENT_FEATURES: Definition[] = [
  ...ABSENT_TYPES,
  absent("User", empty(PROJECTS_V2, "gists(privacy: GistPrivacy, orderBy: GistOrder): GistConnection!")),
  absent("Organization", empty(PROJECTS, PROJECTS_V2, RULESETS)),
  absent("PullRequest", empty(...PROJECT_PLACES)),
  absent("Issue", {
    ...empty(...PROJECT_PLACES, "linkedBranches: LinkedBranchConnection!"),
    ...empty("subIssues: IssueConnection!", "blockedBy: IssueConnection!", "blocking: IssueConnection!"),
    ...nothing("parent: Issue", "issueType: IssueType"),
    "isPinned: Boolean": false,
    "subIssuesSummary: SubIssuesSummary!": { total: 0, completed: 0, percentCompleted: 0 },
  }),
  absent("Repository", {
    ...empty(PROJECTS, PROJECTS_V2, RULESETS, "issueTypes: IssueTypeConnection", "watchers: UserConnection!"),
    ...empty(DISCUSSIONS, "discussionCategories: DiscussionCategoryConnection!"),
    ...empty("repositoryTopics: RepositoryTopicConnection!"),
    ...nothing("templateRepository: Repository", "licenseInfo: License", "codeOfConduct: CodeOfConduct"),
    ...nothing(
      "homepageUrl: URI",
      "mirrorUrl: URI",
      "securityPolicyUrl: URI",
      "archivedAt: DateTime",
      "diskUsage: Int",
    ),
    ...never("hasProjectsEnabled", "hasWikiEnabled", "hasDiscussionsEnabled", "hasVulnerabilityAlertsEnabled"),
    ...never("isTemplate", "isLocked", "isDisabled", "isUserConfigurationRepository"),
    ...never("usesCustomOpenGraphImage", "viewerHasStarred"),
    "isSecurityPolicyEnabled: Boolean": false,
    "stargazerCount: Int!": 0,
    "fundingLinks: [FundingLink!]!": [],
  }),
];

// The ids by which GraphQL names things, which REST gives as `node_id`. Clients keep them, so their form is fixed.

/** By GraphQL's type, GitHub's prefix for it. */
const PREFIXES = {
  User: "U",
  Bot: "BOT",
  Organization: "O",
  Team: "T",
  App: "A",
  Repository: "R",
  Ref: "REF",
  Commit: "C",
  Tree: "TREE",
  Blob: "B",
  Tag: "TA",
  Issue: "I",
  PullRequest: "PR",
  IssueComment: "IC",
  IssueEvent: "IE",
  PullRequestReview: "PRR",
  PullRequestReviewComment: "PRRC",
  PullRequestReviewThread: "PRRT",
  Label: "LA",
  Milestone: "MI",
  Reaction: "REA",
  Release: "RE",
  ReleaseAsset: "RA",
  CheckRun: "CR",
  CheckSuite: "CS",
  StatusContext: "SC",
  Workflow: "W",
  WorkflowRun: "WFR",
  Artifact: "AR",
  Environment: "EN",
  Deployment: "DE",
  DeploymentStatus: "DES",
  BranchProtectionRule: "BPR",
  MergeQueue: "MQ",
  MergeQueueEntry: "MQE",
} as const;

export type NodeType = keyof typeof PREFIXES;

/** What is in a repository has that repository's id first, so that access can be checked before it is looked for. */
export function nodeId(type: NodeType, ...keys: [key: number] | [repositoryId: number, key: number | string]): string {
  return `${PREFIXES[type]}_${Buffer.from(keys.join(":")).toString("base64url")}`;
}

/** `id` is an account's, a team's or a repository's. `key` names something in that repository. */
export type NodeAddress = { type: NodeType; id: number; key?: string };

export function parseNodeId(text: string): NodeAddress | undefined {
  const [, prefix, encoded = ""] = /^([A-Z]+)_([\w-]+)$/.exec(text) ?? [];
  const type = (Object.keys(PREFIXES) as NodeType[]).find((each) => PREFIXES[each] === prefix);
  const [, id, key] = /^(\d{1,15})(?::(.+))?$/s.exec(Buffer.from(encoded, "base64url").toString()) ?? [];
  return type && id ? { type, id: Number(id), key } : undefined;
}

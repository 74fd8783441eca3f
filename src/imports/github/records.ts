// What travels to this server: the fields of GitHub's replies that we use, and its settings in our terms.
// Other hosts' records are put in the same shapes.
import * as v from "valibot";
import { isRefName } from "../../git/refs.ts";
import { whyNotPattern } from "../../workflow/patterns.ts";

const Id = v.pipe(v.number(), v.safeInteger(), v.minValue(1));
const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const Name = v.pipe(v.string(), v.nonEmpty(), v.maxLength(1024));
const Text = v.nullish(v.pipe(v.string(), v.maxLength(1024 * 1024)), "");
const Time = v.pipe(
  v.string(),
  v.check((time) => !Number.isNaN(Date.parse(time)), "must be a time"),
);
export const Sha = v.pipe(v.string(), v.regex(/^[\da-f]{40}$/, "must be a commit's id"));
export const Oid = v.pipe(v.string(), v.regex(/^[\da-f]{64}$/, "must be a SHA-256 in hex"));
const RefName = v.pipe(
  v.string(),
  v.check((name) => isRefName(`refs/${name}`), "must be the name of a branch or tag"),
);
const Pattern = v.pipe(
  Name,
  v.check((pattern) => whyNotPattern(pattern) === undefined, "must be a pattern"),
);

/** GitHub's own name for an account that has been deleted. */
export const GHOST = "ghost";
export const User = v.nullish(v.object({ login: Name }), { login: GHOST });
export type User = v.InferOutput<typeof User>;

const LabelName = v.object({ id: v.optional(Id), name: Name });
export type LabelName = v.InferOutput<typeof LabelName>;

export const Label = v.object({ ...LabelName.entries, color: Text, description: Text });

export const Milestone = v.object({
  number: Id,
  title: Name,
  description: Text,
  state: v.picklist(["open", "closed"]),
  creator: User,
  due_on: v.nullish(Time),
  created_at: Time,
  closed_at: v.nullish(Time),
});
export type Milestone = v.InferOutput<typeof Milestone>;

/** How many there are of each, by which it is known whether to ask who left them. */
const ReactionCounts = v.nullish(v.record(v.string(), v.unknown()));

const TOPIC = {
  /** If something that was opened here has its number, it takes the next. Otherwise it is left out, and named in the reply. */
  may_renumber: v.optional(v.boolean()),
  number: Id,
  title: Text,
  body: Text,
  state: v.picklist(["open", "closed"]),
  user: User,
  labels: v.nullish(v.array(LabelName), []),
  assignees: v.nullish(v.array(User), []),
  milestone: v.nullish(Milestone),
  locked: v.optional(v.boolean(), false),
  active_lock_reason: Text,
  created_at: Time,
  updated_at: Time,
  closed_at: v.nullish(Time),
};

export const Issue = v.object({ ...TOPIC, state_reason: Text, reactions: ReactionCounts });
export type Issue = v.InferOutput<typeof Issue>;

export const Review = v.object({
  id: Id,
  user: User,
  body: Text,
  state: Name,
  dismissed: v.optional(v.boolean(), false),
  commit_id: v.nullish(Sha),
  submitted_at: v.nullish(Time),
});

export type Review = v.InferOutput<typeof Review>;

const End = v.object({ ref: RefName, sha: Sha, user: User, repo: v.nullish(v.object({ id: Id })) });

export const Pull = v.object({
  ...TOPIC,
  head: End,
  base: End,
  draft: v.optional(v.boolean(), false),
  merged_at: v.nullish(Time),
  merged_by: User,
  merge_commit_sha: v.nullish(v.union([Sha, v.literal("")])),
  requested_reviewers: v.nullish(v.array(User), []),
  requested_teams: v.nullish(v.array(v.object({ id: Id })), []),
  /** Left out if they have not been read. */
  reviews: v.optional(v.array(Review)),
});
export type Pull = v.InferOutput<typeof Pull>;

const COMMENT = { id: Id, user: User, body: Text, created_at: Time, updated_at: Time, reactions: ReactionCounts };

export const Comment = v.object({ ...COMMENT, issue_url: Name });
export type Comment = v.InferOutput<typeof Comment>;

export const ReviewComment = v.object({
  ...COMMENT,
  pull_request_url: Name,
  in_reply_to_id: v.nullish(Id),
  path: Text,
  side: v.nullish(v.picklist(["LEFT", "RIGHT"]), "RIGHT"),
  line: v.nullish(Count),
  start_line: v.nullish(Count),
  original_line: v.nullish(Count),
  subject_type: v.nullish(v.picklist(["line", "file"]), "line"),
  diff_hunk: Text,
  resolved_by: v.nullish(Name),
});
export type ReviewComment = v.InferOutput<typeof ReviewComment>;

export const Asset = v.object({
  id: Id,
  name: v.pipe(Name, v.regex(/^(?!\.+$)[^\p{Cc}/\\]+$/u, "must be a file's name")),
  label: Text,
  content_type: Text,
  size: Count,
  state: Text,
});

export const Release = v.object({
  id: Id,
  tag_name: Text,
  target_commitish: Text,
  name: Text,
  body: Text,
  draft: v.boolean(),
  prerelease: v.boolean(),
  author: User,
  created_at: Time,
  published_at: v.nullish(Time),
  assets: v.array(Asset),
  is_latest: v.optional(v.boolean(), false),
});
export type Release = v.InferOutput<typeof Release>;

const BranchRule = v.object({
  pattern: Pattern,
  required_checks: v.array(Name),
  required_approvals: Count,
  dismiss_stale_approvals: v.boolean(),
  require_code_owners: v.optional(v.boolean(), false),
  require_resolved_threads: v.optional(v.boolean(), false),
  require_up_to_date: v.optional(v.boolean(), false),
  /** Logins. */
  bypass: some(Name),
  /** Only with a merge queue. */
  queue_timeout_minutes: v.optional(Id),
});
export type BranchRule = v.InferOutput<typeof BranchRule>;

const TagRule = v.object({ pattern: Pattern, restrict_creation: v.boolean() });
export type TagRule = v.InferOutput<typeof TagRule>;

const MergeSettings = v.object({
  methods: v.pipe(v.array(v.picklist(["merge", "squash", "rebase"])), v.nonEmpty()),
  delete_branch_on_merge: v.boolean(),
});
export type MergeSettings = v.InferOutput<typeof MergeSettings>;

const Environment = v.object({
  name: Name,
  needs_review: v.boolean(),
  reviewers: v.array(Name),
  wait_minutes: Count,
  branches: v.array(Pattern),
});
export type Environment = v.InferOutput<typeof Environment>;

const Variable = v.object({ name: Name, value: Text, environment: v.optional(Name) });
export type Variable = v.InferOutput<typeof Variable>;

export function variableKey({ environment, name }: Omit<Variable, "value">): string {
  return JSON.stringify([environment, name]);
}

const Webhook = v.object({ id: Id, url: v.pipe(v.string(), v.url()), events: v.array(Name) });
export type Webhook = v.InferOutput<typeof Webhook>;

export const Reaction = v.object({ user: User, content: Name, created_at: Time });
export type Reaction = v.InferOutput<typeof Reaction>;

/** `id` is an issue's or a pull request's number, or a comment's id. `mark` is kept for the importer to compare next time. */
const Reactions = v.object({
  on: v.picklist(["issue", "comment", "review comment"]),
  id: Id,
  mark: Text,
  all: v.array(Reaction),
});
export type Reactions = v.InferOutput<typeof Reactions>;
export type Subject = Pick<Reactions, "on" | "id">;

export function subjectKey({ on, id }: Subject): string {
  return `${on}/${id}`;
}

const Role = v.picklist(["read", "write", "admin"]);
export type Role = v.InferOutput<typeof Role>;

/** All that a repository gives. A team is known by its id at the source. */
const Roles = v.object({
  users: v.array(v.object({ login: Name, role: Role })),
  teams: v.array(v.object({ id: Count, role: Role })),
  same_names: v.optional(v.boolean(), false),
});
export type Roles = v.InferOutput<typeof Roles>;

const People = v.object({
  members: v.array(v.object({ login: Name, role: v.picklist(["member", "owner"]) })),
  teams: v.array(v.object({ id: Count, name: v.pipe(v.string(), v.regex(/^[\w-]{1,60}$/)), members: v.array(Name) })),
});
export type People = v.InferOutput<typeof People>;

/** A user here for each of some names at the source, or empty text for nobody. */
export const Users = v.optional(v.record(Name, v.string()), {});

/** `users` get roles, and `authors` words too. `people` and `variables` are whole, or left out if they could not be read. */
export const Organisation = v.object({
  source: Name,
  users: Users,
  authors: Users,
  same_names: v.optional(v.boolean(), false),
  people: v.optional(People),
  variables: v.optional(v.array(v.object({ name: Name, value: Text }))),
});
export type Organisation = v.InferOutput<typeof Organisation>;

const Reservable = v.optional(v.pipe(Count, v.maxValue(1_000_000_000)), 0);
const Reserved = v.object({ issues: Reservable, runs: Reservable });
export type Reserved = v.InferOutput<typeof Reserved>;

const REMOVABLE = [
  ...(["issue", "pull request", "comment", "review comment", "release"] as const),
  ...(["branch rule", "tag rule", "environment", "variable"] as const),
] as const;

/** `may_be_hidden` is for a release, when the token is not known to see drafts. */
const Removal = v.object({ kind: v.picklist(REMOVABLE), key: Name, may_be_hidden: v.optional(v.boolean()) });
export type Removal = v.InferOutput<typeof Removal>;

/** Those that an importer can ask about, to learn what it need not read again and what the source has deleted. */
export const LISTED_KINDS = [...REMOVABLE, "image", "reviews read", "reactions read"] as const;
export type ListedKind = (typeof LISTED_KINDS)[number];

export type Kind =
  | ListedKind
  | (
      | "source"
      | "host"
      | "person"
      | "author"
      | "repository"
      | "ref"
      | "default branch"
      | "description"
      | "archiving"
      | "LFS object"
      | "release file"
    )
  | ("label" | "label name" | "milestone" | "review" | "reaction" | "merge setting" | "token setting" | "webhook")
  | ("member" | "team" | "team member" | "team role" | "collaborator");

const Counts = v.record(v.string(), v.number());

/** `notes` are about what could not come as it was. `conflicts` are about what changed on both sides, and stays as it is here. */
export const Receipt = v.object({
  added: Counts,
  changed: Counts,
  removed: Counts,
  notes: v.array(v.string()),
  conflicts: v.array(v.string()),
});
export type Receipt = v.InferOutput<typeof Receipt>;

export function emptyReceipt(): Receipt {
  return { added: {}, changed: {}, removed: {}, notes: [], conflicts: [] };
}

/** A URL in Markdown or HTML, without the punctuation that may follow it. */
export const LINK = /https?:\/\/[^\s"'<>()[\]]*[\w/=]/g;

function some<Item extends v.GenericSchema>(item: Item): v.OptionalSchema<v.ArraySchema<Item, undefined>, never[]> {
  return v.optional(v.array(item), []);
}

/** Any of the kinds, in the order in which they depend on each other. */
export const Records = v.object({
  labels: some(Label),
  milestones: some(Milestone),
  issues: some(Issue),
  pulls: some(Pull),
  comments: some(Comment),
  review_comments: some(ReviewComment),
  reactions: some(Reactions),
  releases: some(Release),
  branch_rules: some(BranchRule),
  tag_rules: some(TagRule),
  merge_settings: some(MergeSettings),
  default_token: some(v.literal("write")),
  environments: some(Environment),
  variables: some(Variable),
  webhooks: some(Webhook),
  description: some(v.pipe(v.string(), v.maxLength(350))),
  reserved: some(Reserved),
  roles: some(Roles),
  removals: some(Removal),
  archived: some(v.literal(true)),
});
export type Records = v.InferOutput<typeof Records>;

// What travels from GitHub to this server: the fields of GitHub's replies that we use, and its settings in our terms.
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
const User = v.nullish(v.object({ login: Name }), { login: "ghost" });
export type User = v.InferOutput<typeof User>;

export const Label = v.object({ name: Name, color: Text, description: Text });

const Milestone = v.object({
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

const TOPIC = {
  number: Id,
  title: Text,
  body: Text,
  state: v.picklist(["open", "closed"]),
  user: User,
  labels: v.nullish(v.array(v.object({ name: Name })), []),
  assignees: v.nullish(v.array(User), []),
  milestone: v.nullish(Milestone),
  locked: v.optional(v.boolean(), false),
  active_lock_reason: Text,
  created_at: Time,
  updated_at: Time,
  closed_at: v.nullish(Time),
};

export const Issue = v.object({ ...TOPIC, state_reason: Text });
export type Issue = v.InferOutput<typeof Issue>;

export const Review = v.object({
  id: Id,
  user: User,
  body: Text,
  state: Name,
  commit_id: v.nullish(Sha),
  submitted_at: v.nullish(Time),
});

const End = v.object({ ref: RefName, sha: Sha, user: User, repo: v.nullish(v.object({ id: Id })) });

export const Pull = v.object({
  ...TOPIC,
  head: End,
  base: End,
  draft: v.optional(v.boolean(), false),
  merged_at: v.nullish(Time),
  merged_by: User,
  merge_commit_sha: v.nullish(v.union([Sha, v.literal("")])),
  reviews: v.optional(v.array(Review), []),
});
export type Pull = v.InferOutput<typeof Pull>;

const COMMENT = { id: Id, user: User, body: Text, created_at: Time, updated_at: Time };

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

const Webhook = v.object({ id: Id, url: v.pipe(v.string(), v.url()), events: v.array(Name) });
export type Webhook = v.InferOutput<typeof Webhook>;

function some<Item extends v.GenericSchema>(item: Item): v.OptionalSchema<v.ArraySchema<Item, undefined>, never[]> {
  return v.optional(v.array(item), []);
}

/** Any of the kinds, in the order in which they depend on each other. */
export const Records = v.object({
  labels: some(Label),
  issues: some(Issue),
  pulls: some(Pull),
  comments: some(Comment),
  review_comments: some(ReviewComment),
  releases: some(Release),
  branch_rules: some(BranchRule),
  tag_rules: some(TagRule),
  merge_settings: some(MergeSettings),
  default_token: some(v.literal("write")),
  environments: some(Environment),
  variables: some(Variable),
  webhooks: some(Webhook),
});
export type Records = v.InferOutput<typeof Records>;

// What the operations on issues and pull requests take.

import * as v from "valibot";
import { Positive, Words, YesOrNo } from "../../common/fields.ts";
import { LOCK_REASONS } from "../../forge/issues/issues.ts";
import { ISSUE_SORTS } from "../../forge/issues/listing.ts";
import { REACTIONS, type Reaction } from "../../forge/issues/reactions.ts";
import { MERGE_METHODS } from "../../forge/pulls/pulls.ts";
import { Direction, Moment, Name, omittable, PAGE_FIELDS } from "../fields.ts";

export const Body = v.pipe(v.string(), v.maxLength(65_536));
export const Remark = v.pipe(
  Body,
  v.check((text) => text.trim() !== "", "must not be empty"),
);
export const Side = v.picklist(["LEFT", "RIGHT"]);
export const Method = omittable(
  v.pipe(v.picklist(MERGE_METHODS), v.description("By default the first that the repository allows.")),
);
export const State = v.picklist(["open", "closed"]);
export const LabelName = v.pipe(Name, v.maxLength(50), v.regex(/^[^,\n]*$/, "must not have a comma or line break"));

export const LockReason = v.picklist(LOCK_REASONS);
export const SearchText = v.pipe(
  v.string(),
  v.description("Words and qualifiers, such as: cart empty is:open label:bug"),
);

const MilestoneChoice = v.pipe(
  v.nullable(v.union([v.number(), v.pipe(v.string(), v.trim(), v.maxLength(255))], "must be a title or a number")),
  v.description("Its title, or as a JSON number its number. Null or empty text is none."),
  v.transform((key) => (key === "" ? null : key)),
);

export const TRIAGE_FIELDS = {
  labels: v.optional(v.pipe(Words, v.maxLength(100), v.array(LabelName))),
  assignees: v.optional(v.pipe(Words, v.maxLength(10))),
  milestone: v.optional(MilestoneChoice),
};

export const Since = omittable(Moment);

const Cursor = v.pipe(
  v.union([v.string(), v.number()]),
  v.transform(String),
  v.regex(/^[1-9]\d{0,14}(-\d{1,15})?$/, "must be the next of the page before"),
  v.transform((text) => text.split("-").map(Number)),
);

export const StateFilter = v.pipe(
  v.picklist(["open", "closed", "all"]),
  v.transform((state) => (state === "all" ? undefined : state)),
);

/** The input of a list of issues or pull requests: see `IssueSearch`. */
export const FILTER_FIELDS = {
  state: v.optional(StateFilter, "open"),
  label: omittable(v.string()),
  labels: omittable(v.pipe(Words, v.maxLength(100), v.description("Only those that have all of these."))),
  assignee: omittable(v.string()),
  assigned: omittable(YesOrNo),
  author: omittable(v.string()),
  mentioned: omittable(v.string()),
  milestone: omittable(v.pipe(v.string(), v.description("Its title."))),
  milestone_number: omittable(Positive),
  in_milestone: omittable(YesOrNo),
  q: omittable(SearchText),
  since: Since,
  sort: omittable(v.picklist(Object.keys(ISSUE_SORTS) as (keyof typeof ISSUE_SORTS)[])),
  direction: Direction,
  ...PAGE_FIELDS,
  cursor: omittable(Cursor),
};

export const ReactionContent = v.picklist(Object.keys(REACTIONS) as Reaction["content"][]);

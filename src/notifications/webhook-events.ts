// What a webhook can ask for. A name that is not here would never fire.
import { quote, suggest } from "../common/words.ts";
import { JOB_STATES, RUN_STATES } from "../protocol/states.ts";
import { VERDICTS } from "../test-results/runs.ts";

const PULL_ACTIONS = [
  "synchronize",
  "converted_to_draft",
  "ready_for_review",
  "enqueued",
  "dequeued",
  "auto_merge_enabled",
  "auto_merge_disabled",
];
const TRIAGE_ACTIONS = ["labeled", "unlabeled", "assigned", "unassigned", "milestoned", "demilestoned"];
const ISSUE_ACTIONS = ["opened", "edited", "closed", "reopened", ...TRIAGE_ACTIONS, "locked", "unlocked"];
const REVIEWER_ACTIONS = ["review_requested", "review_request_removed"];
const CHANGES = ["created", "edited", "deleted"];

const ACTIONS = new Map<string, readonly string[]>([
  ["push", []],
  ["create", []],
  ["delete", []],
  ["fork", []],
  ["label", CHANGES],
  ["status", []],
  ["deployment", ["created"]],
  ["deployment_status", ["created"]],
  ["check_run", ["created", "completed"]],
  ["check_suite", ["completed"]],
  ["workflow_run", ["requested", "in_progress", "completed"]],
  ["workflow_job", ["waiting", "queued", "in_progress", "completed"]],
  ["issues", ISSUE_ACTIONS],
  ["issue_comment", CHANGES],
  ["milestone", ["created", "edited", "opened", "closed", "deleted"]],
  ["release", ["created", "published", "released", "prereleased", "edited", "unpublished", "deleted"]],
  ["repository", ["renamed", "transferred"]],
  ["pull_request", [...ISSUE_ACTIONS, ...PULL_ACTIONS, ...REVIEWER_ACTIONS]],
  ["pull_request_review", ["submitted", "dismissed"]],
  ["pull_request_review_comment", CHANGES],
  ["run:transitioned", RUN_STATES],
  ["job:transitioned", JOB_STATES],
  ["test:recorded", VERDICTS],
  ["test:flaky", []],
  ["test:monitor", ["alarm", "recovered"]],
]);

export const WEBHOOK_EVENTS: string[] = [...ACTIONS.keys()];

/** Names that people bring from GitHub, which no spelling would lead to ours. */
const MEANT = new Map([
  ["pull_request.merged", "pull_request.closed"],
  ["run:transitioned.success", "run:transitioned.succeeded"],
  ["job:transitioned.success", "job:transitioned.succeeded"],
]);

/** `name` is an event, or `event.action`. */
export function whyNeverFires(name: string): string | undefined {
  const [event = "", ...rest] = name.split(".");
  const action = rest.join(".");
  const actions = ACTIONS.get(event);
  if (actions && (rest.length === 0 || actions.includes(action))) return undefined;

  const complaint = `${quote(name)} is never sent.`;
  const meant = MEANT.get(name) ?? MEANT.get(event);
  if (meant) return `${complaint} Did you mean ${quote(meant)}?`;
  if (!actions) return `${complaint} ${suggest(event, WEBHOOK_EVENTS)}`;
  if (actions.length === 0) return `${complaint} Use ${quote(event)}, which has no actions.`;
  return `${complaint} ${suggest(action, actions)}`;
}

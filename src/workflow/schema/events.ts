const CHANGES = ["created", "edited", "deleted"];
const LABELS_AND_LOCKS = ["labeled", "unlabeled", "locked", "unlocked"];
const TRIAGE = [...LABELS_AND_LOCKS, "assigned", "unassigned", "milestoned", "demilestoned"];
const PULL_REQUEST = [
  ...["opened", "edited", "closed", "reopened", "synchronize", "converted_to_draft", "ready_for_review"],
  ...["review_requested", "review_request_removed", "auto_merge_enabled", "auto_merge_disabled"],
  ...["enqueued", "dequeued", "stacked", ...TRIAGE],
];

const BRANCHES = ["branches", "branches-ignore"];
const PATHS = ["paths", "paths-ignore"];

export type EventRules = {
  /** The activity types that exist. Absent if the event has none, or if the sender chooses them. */
  types?: string[];
  /** The types that start a run when the workflow names none. Absent means all. */
  defaultTypes?: string[];
  filters?: string[];
};

const PULL_REQUEST_RULES: EventRules = {
  types: PULL_REQUEST,
  defaultTypes: ["opened", "synchronize", "reopened"],
  filters: [...BRANCHES, ...PATHS],
};

/** Every event that GitHub accepts under `on`. */
export const EVENTS: Record<string, EventRules> = {
  branch_protection_rule: { types: CHANGES },
  check_run: { types: ["created", "rerequested", "completed", "requested_action"] },
  check_suite: { types: ["completed"] },
  create: {},
  delete: {},
  deployment: {},
  deployment_status: {},
  discussion: {
    types: [
      ...[...CHANGES, ...LABELS_AND_LOCKS],
      ...["transferred", "pinned", "unpinned", "category_changed", "answered", "unanswered"],
    ],
  },
  discussion_comment: { types: CHANGES },
  fork: {},
  gollum: {},
  image_version: { types: ["created", "ready", "deleted"], filters: ["names", "versions"] },
  issue_comment: { types: CHANGES },
  issues: {
    types: [
      ...["opened", "edited", "deleted", "transferred", "pinned", "unpinned", "closed", "reopened"],
      ...["typed", "untyped", "field_added", "field_removed", ...TRIAGE],
    ],
  },
  label: { types: CHANGES },
  merge_group: { types: ["checks_requested"], filters: BRANCHES },
  milestone: { types: [...CHANGES, "opened", "closed"] },
  page_build: {},
  project: { types: [...CHANGES, "closed", "reopened"] },
  project_card: { types: [...CHANGES, "moved", "converted"] },
  project_column: { types: ["created", "updated", "moved", "deleted"] },
  public: {},
  pull_request: PULL_REQUEST_RULES,
  pull_request_comment: { types: CHANGES },
  pull_request_review: { types: ["submitted", "edited", "dismissed"] },
  pull_request_review_comment: { types: CHANGES },
  pull_request_target: PULL_REQUEST_RULES,
  push: { filters: [...BRANCHES, ...PATHS, "tags", "tags-ignore"] },
  registry_package: { types: ["published", "updated"] },
  release: {
    types: [...CHANGES, "published", "unpublished", "prereleased", "released"],
    defaultTypes: ["published"],
  },
  repository_dispatch: { filters: ["types"] },
  schedule: {},
  status: {},
  watch: { types: ["started"] },
  workflow_call: { filters: ["inputs", "secrets", "outputs"] },
  workflow_dispatch: { filters: ["inputs"] },
  workflow_run: { types: ["requested", "in_progress", "completed"], filters: [...BRANCHES, "workflows"] },
};

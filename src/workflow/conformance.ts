// How each of GitHub's workflow keys fares here. The parser's warnings and docs/conformance.md both come from this.
import type { Json } from "../common/json.ts";

export type Support = "supported" | "differs" | "not supported";

export type Conformance = {
  /** Dotted paths, in which `*` is any name or index. A last `**` takes in everything below. */
  keys: string[];
  support: Support;
  /** For a difference, what happens here and why. It is shown as the warning. */
  note?: string;
  /** Narrows the warning to the uses of the key that the difference touches. */
  warnsIf?: (value: Json | undefined) => boolean;
};

function under(prefixes: string[], ...names: string[]): string[] {
  return prefixes.flatMap((prefix) => names.map((name) => `${prefix}.${name}`));
}

function lacks(key: string): (value: Json | undefined) => boolean {
  return (value) => !Object(value)[key];
}

function bothLevels(key: string): string[] {
  return [key, `jobs.*.${key}`];
}

const BRANCHES = ["branches", "branches-ignore"];
const PATHS = ["paths", "paths-ignore"];
const INPUT = ["description", "type", "required", "default"];
const PULL_REQUEST = ["on.pull_request", "on.pull_request_target"];
const TYPED_EVENTS = under(
  ["on"],
  "milestone",
  "label",
  "check_run",
  "check_suite",
  "issues",
  "issue_comment",
  "pull_request_review",
  "pull_request_review_comment",
);

export const NEVER_SENT: string[] = [
  ...["branch_protection_rule", "discussion", "discussion_comment", "gollum"],
  ...["image_version", "page_build", "project", "project_card", "project_column", "public", "pull_request_comment"],
  ...["registry_package", "watch"],
];

export const PERMISSIONS_WITH_A_SCOPE: string[] = [
  "actions",
  "checks",
  "contents",
  "deployments",
  "id-token",
  "issues",
  "pull-requests",
  "security-events",
  "statuses",
];
const PERMISSIONS_WITHOUT = [
  ...["artifact-metadata", "attestations", "code-quality", "copilot-requests", "discussions", "drives"],
  ...["models", "packages", "pages", "repository-projects", "vulnerability-alerts"],
];

export const CONFORMANCE: Conformance[] = [
  { support: "supported", keys: ["name", "description", "run-name", "on", "jobs", "env"] },
  {
    support: "supported",
    keys: bothLevels("defaults").flatMap((key) => [key, ...under([key], "run", "run.shell", "run.working-directory")]),
  },
  {
    support: "supported",
    keys: ["on.push", ...under(["on.push"], ...BRANCHES, ...PATHS, "tags", "tags-ignore"), "on.create", "on.delete"],
  },
  { support: "supported", keys: ["on.fork", "on.status"] },
  {
    support: "differs",
    keys: ["on.deployment", "on.deployment_status"],
    note:
      "The deployed commit's workflows run if a branch or tag is at it. For any other commit, which could be a fork's, " +
      "the default branch's run on that branch, and `github.event.deployment.sha` is what was deployed.",
  },
  { support: "supported", keys: ["on.schedule", ...under(["on.schedule.*"], "cron", "timezone")] },
  {
    support: "supported",
    keys: [
      ...[
        "on.workflow_dispatch",
        "on.workflow_dispatch.inputs",
        ...under(["on.workflow_dispatch.inputs.*"], ...INPUT, "options"),
      ],
      ...["on.repository_dispatch", "on.repository_dispatch.types"],
    ],
  },
  {
    support: "supported",
    keys: [
      ...["on.workflow_call", ...under(["on.workflow_call"], "inputs", "secrets", "outputs")],
      ...under(["on.workflow_call.inputs.*"], ...INPUT),
      ...under(
        ["on.workflow_call"],
        "secrets.*.description",
        "secrets.*.required",
        "outputs.*.description",
        "outputs.*.value",
      ),
    ],
  },
  {
    support: "supported",
    keys: [
      ...TYPED_EVENTS,
      ...under(TYPED_EVENTS, "types"),
      "on.merge_group",
      ...under(["on.merge_group"], "types", ...BRANCHES),
    ],
  },
  {
    support: "differs",
    keys: [...PULL_REQUEST, ...under(PULL_REQUEST, "types", ...BRANCHES, ...PATHS)],
    note:
      "A draft starts no runs unless the repository's settings say so. A fork's pull request runs the base branch's " +
      "workflow files, so that a stranger cannot choose what runs.",
    warnsIf: () => false,
  },
  {
    support: "differs",
    keys: ["on.release"],
    note: 'With no "types" only "published" starts a run, so that saving a draft deploys nothing.',
    warnsIf: lacks("types"),
  },
  {
    support: "differs",
    keys: ["on.workflow_run"],
    note: 'It needs "workflows", and a run that it starts never starts another, so that no two workflows can loop.',
    warnsIf: lacks("workflows"),
  },
  {
    support: "supported",
    keys: ["on.release.types", ...under(["on.workflow_run"], "types", "workflows", ...BRANCHES)],
  },
  {
    support: "not supported",
    keys: under(["on"], ...NEVER_SENT.map((name) => `${name}.**`)),
    note: "This event is never sent here, so it starts no runs.",
  },
  {
    support: "differs",
    keys: bothLevels("permissions"),
    note: "Without it the token can only read the repository, unless the repository or its owner has chosen one that writes.",
    warnsIf: () => false,
  },
  { support: "supported", keys: under(bothLevels("permissions"), ...PERMISSIONS_WITH_A_SCOPE) },
  {
    support: "not supported",
    keys: under(bothLevels("permissions"), ...PERMISSIONS_WITHOUT),
    note: "Nothing here answers to this permission, so it grants nothing.",
    warnsIf: (level) => level !== "none",
  },
  {
    support: "differs",
    keys: bothLevels("concurrency"),
    note:
      "Everything that waits for the group runs, in order, so that no deploy is dropped. For GitHub's default, which " +
      'keeps only the newest, write "queue: single".',
    warnsIf: (value) => lacks("queue")(value) && lacks("cancel-in-progress")(value),
  },
  { support: "supported", keys: under(bothLevels("concurrency"), "group", "cancel-in-progress", "queue") },
  {
    support: "supported",
    keys: under(
      ["jobs.*"],
      "name",
      "needs",
      "if",
      "env",
      "outputs",
      "continue-on-error",
      "cancel-timeout-minutes",
      "steps",
    ),
  },
  { support: "supported", keys: under(["jobs.*"], "uses", "with", "secrets", "runs-on", "runs-on.labels") },
  {
    support: "supported",
    keys: [
      "jobs.*.strategy",
      ...under(["jobs.*.strategy"], "fail-fast", "max-parallel", "matrix", "matrix.include", "matrix.exclude"),
    ],
  },
  { support: "differs", keys: ["jobs.*.runs-on.group"], note: "A group is the name of a pool of runners." },
  {
    support: "differs",
    keys: ["jobs.*.timeout-minutes"],
    note: "A job that runs out of time has failed, where GitHub calls it cancelled: nobody chose to stop it.",
    warnsIf: () => false,
  },
  {
    support: "supported",
    keys: ["jobs.*.environment", ...under(["jobs.*.environment"], "name", "url", "deployment")],
  },
  {
    support: "differs",
    keys: ["jobs.*.container.**", "jobs.*.services.**"],
    note: "Options and volumes are from an allowlist. A runner with no podman or docker starts services from what it has installed, and takes no job that has a container.",
    warnsIf: () => false,
  },
  {
    support: "not supported",
    keys: ["jobs.*.snapshot.**"],
    note: "Runners are your own machines, so no image is made of one. The job runs as usual.",
  },
  {
    support: "supported",
    keys: under(
      ["jobs.*.steps.*"],
      ...[
        "id",
        "name",
        "if",
        "env",
        "run",
        "shell",
        "working-directory",
        "with",
        "continue-on-error",
        "timeout-minutes",
      ],
      ...["background", "wait", "wait-all", "cancel", "parallel"],
    ),
  },
  {
    support: "differs",
    keys: ["jobs.*.steps.*.uses"],
    note: "Container actions, whether docker:// or a Dockerfile, run only where the action policy allows them and the runner has podman or docker.",
    warnsIf: (uses) => String(uses).startsWith("docker://"),
  },
];

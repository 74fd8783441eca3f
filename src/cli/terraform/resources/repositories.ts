import { refuse } from "../../../common/refusal.ts";
import type { listEnvironments } from "../../../operations/environments/environments.ts";
import type { OutputOf } from "../../../operations/operation.ts";
import type { MergeSettings } from "../../../operations/pulls/merge-settings-shapes.ts";
import type { RuleSummary } from "../../../operations/pulls/protection.ts";
import type { RepositorySummary } from "../../../operations/repositories/repository-shapes.ts";
import type { WorkflowSummary } from "../../../operations/workflows/workflows.ts";
import { flag, key, named, REPOSITORY, type Resource, resource, type Values } from "../resource.ts";

type Shown = { repository: RepositorySummary };

const RULES = "/api/repos/branch-protection";
const ENVIRONMENTS = "/api/repos/environments";
const WORKFLOWS = "/api/repos/workflows";

const REPOSITORY_SETTINGS = {
  description: { type: "string", default: "", description: "A line about it." },
  private: flag("Whether only those who have a role can see it.", true),
  allow_merge_commit: flag("Whether a pull request may be merged with a merge commit.", true),
  allow_squash_merge: flag("Whether one may be squashed.", true),
  allow_rebase_merge: flag("Whether one may be rebased.", true),
  delete_branch_on_merge: flag("Whether its branch is then deleted."),
} as const;

/** The values of those attributes that the API takes under the same names. */
function fieldsFor(attributes: object, values: Values): Values {
  return Object.fromEntries(Object.keys(attributes).map((name) => [name, values[name]]));
}

export const REPOSITORY_RESOURCE: Resource = resource({
  description: "A repository. It starts empty.",
  scopes: "`contents:write` and `administration:write`, and `administration:admin` to destroy it",
  ids: ["{owner}/{name}"],
  attributes: {
    owner: key("The user or organisation that has it."),
    name: { type: "string", isRequired: true, description: "Changing it renames the repository." },
    ...REPOSITORY_SETTINGS,
    archived: flag("Whether it is read-only."),
    allow_destroy: flag("Unless this has been applied as true, a plan that would delete the repository is refused."),
    full_name: {
      type: "string",
      computed: "once",
      description: "`owner/name`, for the `repository` of other resources.",
    },
    repository_id: { type: "number", computed: "once", description: "Its number, which a renaming keeps." },
    url: { type: "string", computed: "always", description: "Its page, and its address for git." },
  },
  derive: ({ owner, name }) => ({ full_name: `${owner}/${name}` }),
  async read(api, { owner, name, repository_id: known }) {
    const client = api.repository(`${owner}/${name}`);
    const { repository } = await client.get<Shown>("/api/repos/show");
    // Another repository may have taken the name since, and must not be changed or destroyed in its place.
    if (known !== null && known !== repository.id) return undefined;
    const { settings } = await client.get<{ settings: MergeSettings }>("/api/repos/merge-settings");
    return { ...repository, ...settings, repository_id: repository.id };
  },
  async create(api, wanted) {
    const fields = { owner: wanted.owner, repo: wanted.name, ...fieldsFor(REPOSITORY_SETTINGS, wanted) };
    const { repository } = await api.post<Shown>("/api/repos", fields);
    return { repository_id: repository.id, url: repository.url };
  },
  async update(api, wanted, prior) {
    const { owner, name, archived } = wanted;
    if (!prior && !archived) return undefined;
    const fields = { name, archived, ...fieldsFor(REPOSITORY_SETTINGS, wanted) };
    const { repository } = await api
      .repository(`${owner}/${prior?.name ?? name}`)
      .post<Shown>("/api/repos/update", fields);
    return { url: repository.url };
  },
  requireDestructible({ full_name: name, allow_destroy: isAllowed }) {
    if (isAllowed) return;
    const remedy =
      "If that is meant, set allow_destroy = true and apply that first. To only stop managing it, use a removed block.";
    refuse("forbidden", `This would delete the repository ${name} with everything in it. ${remedy}`);
  },
  async delete(api, { owner, name, repository_id: known }) {
    const client = api.repository(`${owner}/${name}`);
    const { repository } = await client.get<Shown>("/api/repos/show");
    if (repository.id === known)
      await client.post("/api/repos/delete", { confirm: `${repository.owner}/${repository.name}` });
  },
});

const RULE_SETTINGS = {
  branch: {
    type: "string",
    isRequired: true,
    replaces: true,
    description: "A branch, or a pattern such as `release/*`.",
  },
  required_checks: { type: "set", default: [] as string[], description: "The jobs that have to pass." },
  required_approvals: { type: "number", default: 0, description: "How many people have to approve, up to 10." },
  dismiss_stale_approvals: flag("Whether a push ends the approvals."),
  require_code_owners: flag("Whether the owners of the changed files have to approve."),
  require_resolved_threads: flag("Whether every thread has to be resolved."),
  require_up_to_date: flag("Whether the branch has to contain its base."),
  merge_queue: flag("Whether pull requests land through the merge queue."),
  queue_timeout_minutes: { type: "number", default: 60, description: "How long the queue waits for checks." },
  bypass: {
    type: "set",
    ignoresCase: true,
    default: [] as string[],
    description: "Users, and teams as `organisation/team`, who may bypass it.",
  },
} as const;

export const BRANCH_RULE: Resource = resource({
  description: "The rule that protects a branch, or those that match a pattern.",
  scopes: "`contents:read` and `administration:write`",
  ids: ["{repository}:{branch}"],
  attributes: { repository: REPOSITORY, ...RULE_SETTINGS },
  async read(api, { repository, branch }) {
    const { rules } = await api.repository(repository).get<{ rules: RuleSummary[] }>(RULES);
    return rules.find((rule) => rule.branch === branch);
  },
  update: (api, wanted) => api.repository(wanted.repository).post(RULES, fieldsFor(RULE_SETTINGS, wanted)),
  delete: (api, { repository, branch }) => api.repository(repository).post(`${RULES}/delete`, { branch }),
});

const ENVIRONMENT_SETTINGS = {
  name: key("What a job's `environment` names."),
  reviewers: {
    type: "set",
    ignoresCase: true,
    default: [] as string[],
    description: "Users with write access, of whom one has to approve.",
  },
  wait_minutes: { type: "number", default: 0, description: "How long each deployment waits first." },
  branches: {
    type: "list",
    default: [] as string[],
    description: "Patterns of the branches that may deploy. With none, all may.",
  },
} as const;

export const ENVIRONMENT: Resource = resource({
  description: "An environment with its rules. Destroying it deletes its secrets and variables too.",
  scopes: "`actions:read` and `administration:write`",
  ids: ["{repository}:{name}"],
  attributes: { repository: REPOSITORY, ...ENVIRONMENT_SETTINGS },
  async read(api, { repository, name }) {
    return named(
      (await api.repository(repository).get<OutputOf<typeof listEnvironments>>(ENVIRONMENTS)).environments,
      name,
    );
  },
  update: (api, wanted) =>
    api.repository(wanted.repository).post(ENVIRONMENTS, fieldsFor(ENVIRONMENT_SETTINGS, wanted)),
  delete: (api, { repository, name }) => api.repository(repository).post(`${ENVIRONMENTS}/delete`, { name }),
});

export const DISABLED_WORKFLOW: Resource = resource({
  description:
    "Turns a workflow off, with its schedule. Destroying this turns it on again. The workflow itself is a file in git.",
  scopes: "`actions:admin`",
  ids: ["{repository}:{workflow}"],
  attributes: {
    repository: REPOSITORY,
    workflow: {
      type: "string",
      isRequired: true,
      replaces: true,
      description: "The file's name or path, such as `nightly.yml`.",
    },
  },
  validate({ workflow }) {
    if (typeof workflow !== "string" || /\.ya?ml$/i.test(workflow)) return;
    refuse(
      "invalid",
      "workflow has to name a file, such as nightly.yml. A workflow's own name can change with any push.",
    );
  },
  async read(api, { repository, workflow }) {
    const { workflows } = await api.repository(repository).get<{ workflows: WorkflowSummary[] }>(WORKFLOWS);
    const isOff = workflows.some(({ path, state }) => state === "disabled" && `/${path}`.endsWith(`/${workflow}`));
    return isOff ? {} : undefined;
  },
  update: (api, { repository, workflow }) => api.repository(repository).post(`${WORKFLOWS}/disable`, { workflow }),
  delete: (api, { repository, workflow }) => api.repository(repository).post(`${WORKFLOWS}/enable`, { workflow }),
});

import type { VNode } from "preact";
import type { AppPermissions, EffectivePermission } from "../../src/accounts/apps/permissions.ts";
import { Select } from "../components/form.tsx";

const MEANINGS: Record<EffectivePermission, string> = {
  contents: "Read clones. Write pushes, merges and publishes releases.",
  workflows: "Changes workflow files, and so can reach the secrets that workflows get.",
  pull_requests: "Read lists pull requests. Write opens, edits and reviews them.",
  issues: "Read lists issues. Write opens, edits, labels and comments on them.",
  checks: "Read lists a commit's checks and statuses. Write reports them.",
  statuses: "The same as checks.",
  actions: "Read shows runs, logs and artifacts. Write starts and cancels runs.",
  security_events: "Read lists what scanners have found. Write reports findings, and dismisses them.",
  deployments: "Read lists deployments. Write records them.",
  secrets: "Read lists secrets' names and variables. Write sets them.",
  administration: "Read shows who has access. Write changes settings, rules, webhooks and who has access.",
};

const NO_EFFECT = "Opens nothing on this server.";

function meaningOf(name: string): string {
  return name === "metadata" ? "Sees that a repository exists." : (MEANINGS[name as EffectivePermission] ?? NO_EFFECT);
}

/** A form has a field for each permission that has an effect, and for any other that is held. */
export function permissionFields(held: AppPermissions): Record<string, string> {
  const { metadata: _, ...others } = held;
  return { ...Object.fromEntries(Object.keys(MEANINGS).map((name) => [name, ""])), ...others };
}

export function PermissionChoices({ held }: { held: AppPermissions }): VNode {
  return (
    <fieldset class="field-grid scopes">
      <legend>Permissions that it asks for</legend>
      {Object.entries(permissionFields(held)).map(([name, level]) => (
        <Select
          key={name}
          label={name}
          hint={meaningOf(name)}
          name={name}
          value={level}
          options={[{ value: "", label: "none" }, ...(name === "workflows" ? [] : ["read"]), "write"]}
        />
      ))}
    </fieldset>
  );
}

export function PermissionList({ permissions }: { permissions: AppPermissions }): VNode {
  return (
    <ul class="rows">
      {Object.entries(permissions).map(([name, level]) => (
        <li key={name}>
          <div class="grow">
            <span class="title">
              {name}: {level}
            </span>
            <div class="meta">{meaningOf(name)}</div>
          </div>
        </li>
      ))}
    </ul>
  );
}

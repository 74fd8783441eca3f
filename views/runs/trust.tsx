import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { listRunActions, showJobPermissions } from "../../src/operations/runs/trust.ts";

function spelt(levels: Record<string, string>): string[] {
  return Object.entries(levels).map(([name, level]) => `${name}: ${level}`);
}

export function TokenPermissions({ granted, no_equivalent, reason }: OutputOf<typeof showJobPermissions>): VNode {
  const held = spelt(granted);
  const lacking = spelt(no_equivalent);
  return (
    <details class="card facts permissions">
      <summary>
        <strong>Token</strong> <span class="muted">{held.join(", ") || "no permissions"}</span>{" "}
        {lacking.length > 0 && <span class="badge warning">{lacking.length} with no equivalent</span>}
      </summary>
      <p>{reason} The token works only on this repository, and only while the job runs.</p>
      {lacking.length > 0 && (
        <p>
          Asked for, with no equivalent here: <code>{lacking.join(", ")}</code>
        </p>
      )}
    </details>
  );
}

export function ResolvedActions({ actions }: OutputOf<typeof listRunActions>): VNode | null {
  if (actions.length === 0) return null;
  return (
    <details class="card facts resolved-actions">
      <summary>
        <strong>Actions</strong> <span class="muted">{count(actions.length, "commit")}, which a re-run uses again</span>
      </summary>
      <ul class="rows file-rows">
        {actions.map(({ repository, ref, sha }) => (
          <li key={`${repository}@${ref}`}>
            <span class="grow">{ref === sha ? repository : `${repository}@${ref}`}</span>
            <code class="muted">{sha}</code>
          </li>
        ))}
      </ul>
    </details>
  );
}

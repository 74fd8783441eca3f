import type { VNode } from "preact";
import { encodePath } from "../../src/common/links.ts";
import type { ShownRun } from "./shown.ts";

export function Provenance({ run, path }: { run: ShownRun; path: string }): VNode {
  const file = `${path}/blob/${run.definition}/${encodePath(run.path)}`;
  return (
    <details class="card facts" id="provenance">
      <summary>
        <strong>Provenance</strong> <span class="muted">{run.path}</span>
      </summary>
      <dl class="pairs">
        <dt>Definition</dt>
        <dd>
          <a href={file}>{run.path}</a> at <code>{run.definition}</code>
        </dd>
        <dt>Commit</dt>
        <dd>
          <a href={`${path}/commit/${run.sha}`}>
            <code>{run.sha}</code>
          </a>{" "}
          on <code>{run.ref}</code>
        </dd>
        <dt>Event</dt>
        <dd>
          {run.event} by {run.actor}
          {run.token && `, with the token "${run.token}"`}
        </dd>
        <dt>Trust</dt>
        <dd>
          {run.trusted ? "Trusted" : "Untrusted: it has no secrets, a token that only reads, and isolated runners"}
          {run.tried && ", and tried: it has no environment, no identity and a token that only reads"}
        </dd>
      </dl>
    </details>
  );
}

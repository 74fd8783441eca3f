import type { VNode } from "preact";
import type { readInstanceAudit } from "../../src/operations/accounts/audit.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Empty, NextPage } from "../components/blocks.tsx";
import { Field } from "../components/form.tsx";
import { When } from "../components/time.tsx";

type Listing = OutputOf<typeof readInstanceAudit>;

export function AuditLog({ filter, entries, next }: Listing & { filter: Record<string, string> }): VNode {
  return (
    <>
      <form class="filters" method="get" aria-label="Filter the audit log">
        <Field label="Who" name="actor" value={filter.actor} />
        <Field label="What" name="verb" value={filter.verb} placeholder="secret" />
        <button type="submit">Filter</button>
      </form>
      {entries.length > 0 ? (
        <ol class="card rows">
          {entries.map((entry) => (
            <Entry key={entry.id} {...entry} />
          ))}
        </ol>
      ) : (
        <Empty title="Nothing is recorded that matches">
          <p>Every change that is made through a page or the API appears here.</p>
        </Empty>
      )}
      <NextPage cursor={next} />
    </>
  );
}

function Entry({ verb, actor, token, repository, detail, created_at }: Listing["entries"][number]): VNode {
  return (
    <li>
      <div class="grow">
        <code class="title">{verb}</code> by {actor}
        {token && <span class="muted"> with the token {token.name ? `"${token.name}"` : token.id}</span>}
        <div class="meta">
          {repository && <span>{repository}</span>}
          {Object.entries(detail).map(([name, value]) => (
            <span key={name}>
              {name}: {String(value)}
            </span>
          ))}
        </div>
      </div>
      <span class="timing">
        <When time={created_at} />
      </span>
    </li>
  );
}

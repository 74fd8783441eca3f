import type { VNode } from "preact";
import type { AuditEntrySummary, readInstanceAudit } from "../../src/operations/accounts/audit.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Empty, NextPage, useAddress } from "../components/blocks.tsx";
import { Field } from "../components/form.tsx";
import { When } from "../components/time.tsx";
import { AuditSentence } from "./sentence.tsx";

type Listing = OutputOf<typeof readInstanceAudit>;

type AuditLogProps = Listing & { filter: Record<string, string>; isInRepository?: boolean };

export function AuditLog({ filter, entries, next, isInRepository }: AuditLogProps): VNode {
  return (
    <>
      <form class="filters" method="get" aria-label="Filter the audit log">
        <Field label="Who" name="actor" value={filter.actor} />
        <Field label="What" name="verb" value={filter.verb} placeholder="secret" />
        <button type="submit">Filter</button>
      </form>
      {entries.length > 0 ? (
        <ol class="card rows audit-log">
          {entries.map((entry) => (
            <Entry key={entry.id} entry={entry} isInRepository={isInRepository} />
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

function Entry({ entry, isInRepository }: { entry: AuditEntrySummary; isInRepository?: boolean }): VNode {
  const { verb, token, detail, created_at } = entry;
  const addressWith = useAddress();
  return (
    <li>
      <div class="grow">
        <AuditSentence entry={entry} isInRepository={isInRepository} />
        <div class="meta">
          <When time={created_at} />
          {token && <span>with the token {token.name ? `"${token.name}"` : token.id}</span>}
          <a href={addressWith({ verb, cursor: undefined })} title="Show only entries of this kind">
            {verb}
          </a>
          <details>
            <summary>Details</summary>
            <dl>
              {Object.entries({ time: created_at, ...detail }).map(([name, value]) => (
                <div key={name}>
                  <dt>{name}</dt>
                  <dd>{String(value)}</dd>
                </div>
              ))}
            </dl>
          </details>
        </div>
      </div>
    </li>
  );
}

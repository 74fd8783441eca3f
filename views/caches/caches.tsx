import type { VNode } from "preact";
import { byteSize } from "../../src/common/sizes.ts";
import { count } from "../../src/common/words.ts";
import { shortName } from "../../src/git/refs.ts";
import type { CacheSummary, listCaches } from "../../src/operations/caches/caches.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Card, Empty, NextPage } from "../components/blocks.tsx";
import { ActionButton, Field } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import { When } from "../components/time.tsx";
import type { RepositoryHeader } from "../viewer.ts";

type Props = OutputOf<typeof listCaches> & { header: RepositoryHeader; query: Record<string, string> };

export function CachesPage({ header, query, caches, usage, next }: Props): VNode {
  const { prefix = "", ref = "" } = query;
  const isFiltered = prefix !== "" || ref !== "";
  const which = isFiltered ? "every entry that matches this filter" : "every entry";
  const deleteAll = caches.length > 0 && (
    <ActionButton
      name="delete"
      values={isFiltered ? { prefix, ref } : { all: "true" }}
      confirm={`Delete ${which}${next || query.cursor ? ", on all pages" : ""}? Jobs then start without them.`}
      tone="danger"
    >
      {isFiltered ? "Delete those that match" : "Delete all"}
    </ActionButton>
  );
  return (
    <RepositorySettingsLayout header={header} section="Caches">
      <p class="muted">
        {byteSize(usage.bytes)} of {byteSize(usage.budget_bytes)} in use. An entry goes once it has been unused for{" "}
        {count(usage.idle_days, "day")}, or sooner if the space is needed.
      </p>
      {usage.entries === 0 ? (
        <Empty title="Nothing is cached" guide="caches">
          <p>
            Add a step that uses <code>actions/cache</code>, or give a setup action its <code>cache</code> input.
          </p>
        </Empty>
      ) : (
        <>
          <form class="filters">
            <Field label="Key starts with" name="prefix" value={query.prefix} />
            <Field label="Branch or ref" name="ref" value={query.ref} suggests="refs" />
            <button type="submit">Filter</button>
          </form>
          <Card title={count(usage.entries, "entry", "entries")} actions={deleteAll}>
            <ul class="rows file-rows">
              {caches.map((entry) => (
                <Entry key={entry.id} entry={entry} />
              ))}
              {caches.length === 0 && <li class="muted">None matches. Clear the filter to see them all.</li>}
            </ul>
          </Card>
          <NextPage cursor={next} />
        </>
      )}
    </RepositorySettingsLayout>
  );
}

function Entry({ entry }: { entry: CacheSummary }): VNode {
  return (
    <li>
      <div class="grow">
        <code>{entry.key}</code>
        <div class="meta">
          <code class="ref">{shortName(entry.ref)}</code>
          {!entry.trusted && <span class="badge warning">untrusted</span>}
          <span>
            saved <When time={entry.created_at} />
          </span>
          <span>
            used <When time={entry.last_used_at} />
          </span>
        </div>
      </div>
      <span class="size">{byteSize(entry.size)}</span>
      <ActionButton
        name="delete"
        values={{ cache: entry.id }}
        confirm={`Delete the cache ${entry.key}? The next job that wants it starts without it.`}
        tone="danger"
      >
        Delete
      </ActionButton>
    </li>
  );
}

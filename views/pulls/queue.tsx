import type { VNode } from "preact";
import type { EntrySummary } from "../../src/operations/pulls/queue-shapes.ts";
import { Card, Empty } from "../components/blocks.tsx";
import { ActionButton } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { When } from "../components/time.tsx";
import { ChecksMark } from "../repositories/commits.tsx";
import { shortRef } from "../repositories/links.ts";
import type { RepositoryHeader } from "../viewer.ts";

type QueueProps = { header: RepositoryHeader; entries: EntrySummary[]; finished: EntrySummary[]; canManage: boolean };

export function QueuePage({ header, entries, finished, canManage }: QueueProps): VNode {
  return (
    <RepositoryLayout header={header} tab="Pull requests" title="Merge queue" isLive>
      <div>
        <h1>Merge queue</h1>
        <p class="muted">Each entry is tested on top of those ahead, and the branch moves to exactly that commit.</p>
      </div>
      {[...Map.groupBy(entries, ({ branch }) => branch)].map(([branch, waiting]) => (
        <Card key={branch} title={`Landing on ${branch}`}>
          <ol class="rows">
            {waiting.map((entry, index) => (
              <li key={entry.id} id={`entry-${entry.id}`}>
                <span class="queue-position">{index + 1}</span>
                <Entry header={header} entry={entry} />
                <ChecksMark state={entry.checks} />
                {canManage && (
                  <ActionButton name="dequeue" values={{ number: entry.number }}>
                    Remove
                  </ActionButton>
                )}
              </li>
            ))}
          </ol>
        </Card>
      ))}
      {entries.length === 0 && (
        <Empty title="Nothing is queued" guide="merging">
          <p>
            Add a pull request from its own page. A branch has a queue once its protection rule says so.{" "}
            {header.canAdminister && <a href={`${header.path}/settings/branches`}>Edit the rules</a>}
          </p>
        </Empty>
      )}
      {finished.length > 0 && (
        <Card title="Recently finished">
          <ol class="rows">
            {finished.map((entry) => (
              <li key={entry.id} id={`entry-${entry.id}`}>
                <span class={`badge ${entry.state === "landed" ? "success" : "error"}`}>{entry.state}</span>
                <Entry header={header} entry={entry} />
              </li>
            ))}
          </ol>
        </Card>
      )}
    </RepositoryLayout>
  );
}

function Entry({ header, entry }: { header: RepositoryHeader; entry: EntrySummary }): VNode {
  const { number, title, sha, reason, deadline } = entry;
  return (
    <div class="grow">
      <a class="title" href={`${header.path}/pull/${number}`}>
        {title} <span class="muted">#{number}</span>
      </a>
      <div class="meta">
        {sha && (
          <a href={`${header.path}/commit/${sha}`}>
            <code>{shortRef(sha)}</code>
          </a>
        )}
        <span>
          {entry.method} by {entry.added_by}, <When time={entry.finished_at ?? entry.added_at} />
        </span>
        {deadline && (
          <span>
            times out <When time={deadline} />
          </span>
        )}
      </div>
      {reason && (
        <small>
          {reason} {entry.failed_check_url && <a href={entry.failed_check_url}>See the run that failed</a>}
        </small>
      )}
    </div>
  );
}

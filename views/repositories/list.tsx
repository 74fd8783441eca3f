import type { VNode } from "preact";
import type { RepositorySummary } from "../../src/operations/repositories/repository-shapes.ts";
import type { RunSummary } from "../../src/operations/runs/shapes.ts";
import { NextPage } from "../components/blocks.tsx";
import { StateIcon, StateLabel } from "../components/state.tsx";
import { When } from "../components/time.tsx";

type RepositoryEntry = { repository: RepositorySummary; runs: RunSummary[] };
export type RepositoryListing = { entries: RepositoryEntry[]; next: string | null };

export function RepositoryList({ entries, next }: RepositoryListing): VNode {
  return (
    <>
      <ul class="card rows">
        {entries.map((entry) => (
          <RepositoryRow key={entry.repository.url} {...entry} />
        ))}
      </ul>
      <NextPage cursor={next} />
    </>
  );
}

function RepositoryRow({ repository, runs }: RepositoryEntry): VNode {
  const path = `/${repository.owner}/${repository.name}`;
  return (
    <li>
      <div class="grow">
        <a class="title" href={path}>
          {repository.owner}/{repository.name}
        </a>{" "}
        {repository.private && <span class="badge">private</span>}{" "}
        {repository.archived && <span class="badge warning">archived</span>}
        <div class="meta">
          {repository.description && <span>{repository.description}</span>}
          <span>
            {repository.pushed_at ? (
              <>
                pushed <When time={repository.pushed_at} />
              </>
            ) : (
              "empty"
            )}
          </span>
        </div>
      </div>
      <div class="run-history wide-only">
        {runs.toReversed().map((run) => (
          <a key={run.id} href={`${path}/run/${run.number}`} aria-label={`Run ${run.number}: ${run.state}`}>
            <StateIcon state={run.state} />
          </a>
        ))}
      </div>
      <span class="state-column">{runs[0] && <StateLabel state={runs[0].state} />}</span>
    </li>
  );
}

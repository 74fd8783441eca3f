import type { VNode } from "preact";
import type { RepositorySummary } from "../../src/operations/hosting/repository-shapes.ts";
import type { RunSummary } from "../../src/operations/run-shapes.ts";
import { Code, Empty } from "../components/blocks.tsx";
import { Layout } from "../components/layout.tsx";
import { StateIcon, StateLabel } from "../components/state.tsx";
import { When } from "../components/time.tsx";
import { useViewer } from "../viewer.ts";

type Entry = { repository: RepositorySummary; runs: RunSummary[] };

export function HomePage({
  url,
  entries,
  needsPassword,
}: {
  url: string;
  entries: Entry[];
  needsPassword: boolean;
}): VNode {
  const { user } = useViewer();
  return (
    <Layout title="Repositories">
      {needsPassword && (
        <p class="notice">
          You have no password yet. <a href="/settings">Set one</a> to be able to sign in again.
        </p>
      )}
      <div class="heading">
        <h1>Repositories</h1>
        {user && (
          <a class="button" href="/new">
            New repository
          </a>
        )}
      </div>
      {entries.length === 0 ? (
        <NoRepositories url={url} />
      ) : (
        <ul class="card rows">
          {entries.map((entry) => (
            <RepositoryRow key={entry.repository.url} {...entry} />
          ))}
        </ul>
      )}
    </Layout>
  );
}

function RepositoryRow({ repository, runs }: Entry): VNode {
  const path = `/${repository.owner}/${repository.name}`;
  return (
    <li>
      <div class="grow">
        <a class="title" href={path}>
          {repository.owner}/{repository.name}
        </a>{" "}
        {repository.private && <span class="badge">private</span>}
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

function NoRepositories({ url }: { url: string }): VNode {
  const { user } = useViewer();
  if (!user) {
    return (
      <Empty title="No public repositories">
        <a class="button" href="/sign-in">
          Sign in to see yours
        </a>
      </Empty>
    );
  }
  return (
    <Empty title="Push your first repository">
      <p>
        A push to a new name creates it. The password is a <a href="/settings/tokens">token</a>.
      </p>
      <Code>{`git push ${url}/${user.name}/my-project.git HEAD`}</Code>
    </Empty>
  );
}

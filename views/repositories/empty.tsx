import type { VNode } from "preact";
import type { RepositorySummary } from "../../src/operations/repositories/repository-shapes.ts";
import { Code, Empty } from "../components/blocks.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

type EmptyRepositoryProps = { header: RepositoryHeader; repository: RepositorySummary };

export function EmptyRepositoryPage({ header, repository: { url, ssh_url, mirror } }: EmptyRepositoryProps): VNode {
  return (
    <RepositoryLayout header={header} tab="Code" title="Empty">
      <h1 class="unseen">{header.name}</h1>
      {mirror ? (
        <Empty title="Nothing has been fetched yet">
          <p>Reload in a moment. If it stays empty, the repository's settings say why the last fetch failed.</p>
        </Empty>
      ) : (
        <Empty title="No branch has been pushed yet" guide="repositories">
          <p>
            Run this in your checkout. The password is a <a href="/settings/tokens">token</a>.
          </p>
          <Code>{`git remote add reviewos ${url}.git\ngit push reviewos HEAD`}</Code>
          {ssh_url && (
            <>
              <p>
                With an <a href="/settings/keys">SSH key</a>, use this address instead:
              </p>
              <Code>{ssh_url}</Code>
            </>
          )}
        </Empty>
      )}
    </RepositoryLayout>
  );
}

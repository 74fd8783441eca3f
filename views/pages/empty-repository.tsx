import type { VNode } from "preact";
import { Code, Empty } from "../components/blocks.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

export function EmptyRepositoryPage({ header, url }: { header: RepositoryHeader; url: string }): VNode {
  return (
    <RepositoryLayout header={header} tab="Code" title="Empty">
      <h1 class="unseen">{header.name}</h1>
      <Empty title="Nothing has been pushed yet">
        <p>
          Run this in your checkout. The password is a <a href="/settings/tokens">token</a>.
        </p>
        <Code>{`git remote add reviewos ${url}.git\ngit push reviewos HEAD`}</Code>
      </Empty>
    </RepositoryLayout>
  );
}

import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { DiffPage } from "../../src/git/diff.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { compareCommits } from "../../src/operations/repositories/history.ts";
import { Empty } from "../components/blocks.tsx";
import { Field } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { Diff } from "../diff/diff.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { linkFilesAt } from "./commit.tsx";
import { CommitList } from "./commits.tsx";
import { shortRef } from "./links.ts";

type Result = OutputOf<typeof compareCommits> & { diff: DiffPage; canPropose: boolean };
type CompareProps = { header: RepositoryHeader; base: string; head: string };

export function ComparePage({ result, ...props }: CompareProps & { result?: Result }): VNode {
  const { header, base, head } = props;
  return (
    <RepositoryLayout header={header} tab="Code" title={head ? `${base}...${head}` : "Compare"} width="full">
      <h1>Compare</h1>
      <form class="filters compare-form" action={`${header.path}/compare`}>
        <Field label="Base" name="base" value={base} suggests="refs" required />
        <Field label="Head" name="head" value={head} suggests="refs" required />
        <button type="submit">Compare</button>
      </form>
      {result ? (
        <Comparison {...props} result={result} />
      ) : (
        <Empty title="Choose what to compare">
          <p>Name two branches, tags or commits to see what the head adds to the base.</p>
        </Empty>
      )}
    </RepositoryLayout>
  );
}

function Comparison({ header, base, head, result }: CompareProps & { result: Result }): VNode {
  const { ahead, behind, commits } = result;
  return (
    <>
      <div class="heading">
        <p>
          <span class="ref">{shortRef(head)}</span> is {count(ahead, "commit")} ahead of{" "}
          <span class="ref">{shortRef(base)}</span>, and {behind} behind.
          {result.merge_base === null && " They have no history in common."}
          {ahead > commits.length && ` The newest ${commits.length} are listed.`}
        </p>
        {result.canPropose && (
          <a class="button primary" href={`${header.path}/pulls/new?${new URLSearchParams({ base, head })}`}>
            Open a pull request
          </a>
        )}
      </div>
      {commits.length > 0 && <CommitList header={header} commits={commits} />}
      <Diff diff={result.diff} hooks={linkFilesAt(header, result.head)} />
    </>
  );
}

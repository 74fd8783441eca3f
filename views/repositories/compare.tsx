import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { DiffPage } from "../../src/git/diff-page.ts";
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

/** A repository that the head can be proposed to, and the form for that. */
export type Proposal = { target: string; address: string };

/** `headHeader` is that of the repository which has the head, and may be a fork. */
type Result = Omit<OutputOf<typeof compareCommits>, symbol> & {
  diff: DiffPage;
  headHeader: RepositoryHeader;
  proposals: Proposal[];
};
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
          <p>
            Name two branches, tags or commits to see what the head adds to the base. A fork's branch is owner:branch.
          </p>
        </Empty>
      )}
    </RepositoryLayout>
  );
}

function Comparison({ base, head, result }: CompareProps & { result: Result }): VNode {
  const { ahead, behind, commits, headHeader: header, proposals } = result;
  return (
    <>
      <div class="heading">
        <p>
          <span class="ref">{shortRef(head)}</span> is {count(ahead, "commit")} ahead of{" "}
          <span class="ref">{shortRef(base)}</span>, and {behind} behind.
          {result.merge_base === null && " They have no history in common."}
          {ahead > commits.length && ` The newest ${commits.length} are listed.`}
        </p>
        <div class="actions">
          {proposals.map(({ target, address }, place) => (
            <a key={target} class={place === 0 ? "button primary" : "button"} href={address}>
              Open a pull request{proposals.length > 1 && ` in ${target}`}
            </a>
          ))}
        </div>
      </div>
      {commits.length > 0 && <CommitList header={header} commits={commits} />}
      <Diff diff={result.diff} hooks={linkFilesAt(header, result.head)} />
    </>
  );
}

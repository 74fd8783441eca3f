import type { VNode } from "preact";
import { firstLine } from "../../src/common/words.ts";
import type { DiffPage } from "../../src/git/diff-page.ts";
import type { CheckSummary } from "../../src/operations/pulls/check-shapes.ts";
import type { CommitSummary } from "../../src/operations/repositories/history-shapes.ts";
import type { CommitAnnotation } from "../../src/results/annotations.ts";
import { RepositoryLayout } from "../components/layout.tsx";
import { StateLabel } from "../components/state.tsx";
import { When } from "../components/time.tsx";
import { coverageHooks } from "../coverage/marks.tsx";
import { CoverageBar, type DiffCoverage } from "../coverage/summary.tsx";
import type { DiffHooks } from "../diff/hooks.ts";
import { LinkedText } from "../markdown/linked-text.tsx";
import { AnnotatedDiff } from "../pulls/annotated-diff.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { placeAddress, shortRef } from "./links.ts";

/** Gives each file that the commit still has a link to it. */
export function linkFilesAt(header: RepositoryHeader, ref: string): DiffHooks {
  return { fileAddress: ({ after, path }) => (after ? placeAddress(header, "blob", { ref, path }) : undefined) };
}

type CommitProps = {
  header: RepositoryHeader;
  commit: CommitSummary;
  checks: CheckSummary[];
  annotations: CommitAnnotation[];
  diff: DiffPage;
  coverage: DiffCoverage;
};

export function CommitPage({ header, commit, checks, annotations, diff, coverage }: CommitProps): VNode {
  const { sha, message, author, committer, parents } = commit;
  const subject = firstLine(message);
  const body = message.trim().slice(subject.length).trim();
  return (
    <RepositoryLayout header={header} tab="Code" title={subject || shortRef(sha)} width="full">
      <div class="heading">
        <h1 class="grow">
          <LinkedText text={subject || "(no message)"} repositoryPath={header.path} />
        </h1>
        <a class="button" href={placeAddress(header, "tree", { ref: sha })}>
          Browse files
        </a>
      </div>
      {body && (
        <pre class="code">
          <LinkedText text={body} repositoryPath={header.path} />
        </pre>
      )}
      <div class="meta">
        <span>
          {author.name} wrote it <When time={author.date} />
        </span>
        {committer.name !== author.name && <span>committed by {committer.name}</span>}
        <code>{sha}</code>
        {parents.map((parent) => (
          <a key={parent} href={`${header.path}/commit/${parent}`}>
            parent <code>{shortRef(parent)}</code>
          </a>
        ))}
        {checks.length === 0 && <span>no checks</span>}
      </div>
      {checks.length > 0 && (
        <ul class="card rows compact" aria-label="Checks">
          {checks.map((check) => (
            <CheckRow key={check.id} check={check} />
          ))}
        </ul>
      )}
      <CoverageBar {...coverage} />
      <AnnotatedDiff
        header={header}
        sha={sha}
        diff={diff}
        annotations={annotations}
        checks={checks}
        hooks={{ ...linkFilesAt(header, sha), ...coverageHooks(coverage.files) }}
      />
    </RepositoryLayout>
  );
}

function CheckRow({ check: { state, name, description, url } }: { check: CheckSummary }): VNode {
  return (
    <li>
      <span class="state-column">
        <StateLabel state={state} />
      </span>
      <span class="grow">
        <span class="title">{name}</span> <span class="muted">{description}</span>
      </span>
      {url && /^(https?:\/\/|\/)/.test(url) && <a href={url}>Details</a>}
    </li>
  );
}

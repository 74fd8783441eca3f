import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { showBlame } from "../../src/operations/repositories/authorship.ts";
import { useAddress } from "../components/blocks.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { InSlices, InSteps } from "../components/pacing.tsx";
import { When } from "../components/time.tsx";
import { createSteppedPainter } from "../diff/syntax.ts";
import { LinkedText } from "../markdown/linked-text.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { sourceAddress } from "./file.tsx";
import { placeAddress, shortRef } from "./links.ts";
import { Breadcrumbs, SearchLinks } from "./navigation.tsx";
import { SourceLine } from "./source-line.tsx";

type Blame = OutputOf<typeof showBlame>;
type BlameProps = { header: RepositoryHeader; blame: Blame; showsIgnored: boolean };
type RangeProps = BlameProps & { range: Blame["ranges"][number] };

const IGNORE_FILE = ".git-blame-ignore-revs";

export function BlamePage(props: BlameProps): VNode {
  const { header, blame } = props;
  const { ref, path, ranges } = blame;
  const lines = ranges.flatMap((range) => range.lines);
  function* drawRanges(): Generator<void, VNode> {
    const painted = yield* createSteppedPainter()(path, lines);
    return <InSlices items={ranges} draw={(range) => <Range {...props} range={range} painted={painted} />} />;
  }
  return (
    <RepositoryLayout header={header} tab="Code" title={`Blame of ${path}`} width="full">
      <div class="actions">
        <a class="ref" href={placeAddress(header, "tree", { ref })}>
          {shortRef(ref)}
        </a>
        <Breadcrumbs header={header} place={blame} />
        <SearchLinks header={header} at={ref} />
        <a class="button" href={placeAddress(header, "commits", blame)}>
          History
        </a>
      </div>
      <IgnoredCommits {...props} />
      <section class="card">
        <header>
          <span class="meta">
            <span>{count(lines.length, "line")}</span>
            <span>{count(Object.keys(blame.commits).length, "commit")}</span>
          </span>
          <div class="meta">
            <a href={sourceAddress(header, ref, path)} data-keeps-lines>
              Source
            </a>
            <a href={blameAddress(props, blame.commit, path)} data-keeps-lines data-shortcut="y">
              Permalink
            </a>
          </div>
        </header>
        {ranges.length === 0 && <p class="omission">This file is empty.</p>}
        <div class="blame" data-line-links>
          <InSteps steps={drawRanges} />
        </div>
      </section>
    </RepositoryLayout>
  );
}

function Range({ painted, ...props }: RangeProps & { painted: string[] }): VNode {
  const { line, lines } = props.range;
  const own = painted.slice(line - 1, line - 1 + lines.length);
  return (
    <div class="blame-range">
      <Origin {...props} />
      <table class="source">
        <tbody>
          <InSlices items={own} draw={(html, index) => <SourceLine number={line + index} html={html} />} />
        </tbody>
      </table>
    </div>
  );
}

function blameAddress({ header, showsIgnored }: BlameProps, ref: string, path: string): string {
  return placeAddress(header, "blame", { ref, path }) + (showsIgnored ? "?ignore_revs=false" : "");
}

function Origin({ range: { sha, previous }, ...props }: RangeProps): VNode {
  const { header, blame } = props;
  const commit = blame.commits[sha];
  return (
    <div class="blame-origin">
      <span class="grow clip">
        <LinkedText
          text={commit?.subject || "(no message)"}
          repositoryPath={header.path}
          href={`${header.path}/commit/${sha}`}
        />
      </span>
      <span class="blame-author clip">{commit?.author}</span>
      {commit && <When time={commit.date} />}
      <span class="blame-before">
        {previous && (
          <a
            href={`${blameAddress(props, previous.sha, previous.path)}#L${previous.line}`}
            rel="nofollow"
            title={`Blame before ${shortRef(sha)}`}
          >
            Before
          </a>
        )}
      </span>
    </div>
  );
}

function IgnoredCommits({ header, blame: { ref, ignored }, showsIgnored }: BlameProps): VNode | null {
  const addressWith = useAddress();
  if (showsIgnored) {
    return (
      <p class="muted">
        Every commit is shown. <a href={addressWith({ ignore_revs: undefined })}>Ignore those in {IGNORE_FILE}</a>
      </p>
    );
  }
  if (ignored === 0) return null;
  return (
    <p class="muted">
      Ignoring {count(ignored, "commit")} in{" "}
      <a href={placeAddress(header, "blob", { ref, path: IGNORE_FILE })}>{IGNORE_FILE}</a>.{" "}
      <a href={addressWith({ ignore_revs: "false" })}>Show every commit</a>
    </p>
  );
}

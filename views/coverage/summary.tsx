// The coverage of a pull request or a commit, in brief and in full.

import type { VNode } from "preact";
import { count, percent } from "../../src/common/words.ts";
import type { CoveredFiles, LineRange } from "../../src/coverage/lines.ts";
import {
  comparisonOf,
  describePatch,
  describeRange,
  NOT_REPORTED,
  remarksOn,
  shareOf,
} from "../../src/coverage/words.ts";
import type { CoverageSummary, FileLines } from "../../src/operations/coverage/shapes.ts";
import { Card } from "../components/blocks.tsx";
import { FigureTable } from "../components/chart.tsx";
import { fileAnchor, lineAnchor } from "../diff/anchors.ts";
import { SideSection } from "../issues/sidebar.tsx";
import { CoverageKey } from "./marks.tsx";

const MOST_FILES_LISTED = 50;
const MOST_RANGES_LISTED = 8;

/** `address` is that of the page with the rest. */
export type SummaryProps = { coverage: CoverageSummary; address: string };

/** For a diff. `files` are as its new side numbers them. */
export type DiffCoverage = SummaryProps & { files: CoveredFiles | undefined };

function Sentences({ coverage, address }: SummaryProps): VNode | null {
  const { project, patch } = coverage;
  if (!project || !patch) return null;
  return (
    <>
      <span>
        Changed lines: <strong>{describePatch(patch)}</strong>
      </span>
      <span>
        <a class="coverage-link" href={address}>
          Project: {percent(shareOf(project))}
        </a>
        {comparisonOf(coverage)}
      </span>
      {remarksOn(coverage).map((remark) => (
        <span key={remark} class="muted">
          {remark}
        </span>
      ))}
    </>
  );
}

/** Above a diff. Nothing, if nothing has reported. */
export function CoverageBar(props: SummaryProps): VNode | null {
  if (!props.coverage.project) return null;
  return (
    <section class="card coverage-bar" aria-label="Coverage">
      <span class="title">Coverage</span>
      <Sentences {...props} />
      <CoverageKey />
    </section>
  );
}

/** Beside a pull request's conversation. Nothing, if nothing has reported. */
export function CoverageAside(props: SummaryProps): VNode | null {
  if (!props.coverage.project) return null;
  return (
    <SideSection title="Coverage">
      <Sentences {...props} />
    </SideSection>
  );
}

/** `diffAddress` is that of the page with the changed lines. */
export function CoverageCard({ diffAddress, ...props }: SummaryProps & { diffAddress: string }): VNode {
  const { coverage, address } = props;
  return (
    <Card title="Coverage">
      {coverage.project ? (
        <div class="coverage-bar">
          <Sentences {...props} />
        </div>
      ) : (
        <p class="muted figure-note">
          {NOT_REPORTED} <a href={address}>Report it</a>
        </p>
      )}
      {coverage.files.length > 0 && <ChangedFiles files={coverage.files} diffAddress={diffAddress} />}
    </Card>
  );
}

export function ChangedFiles({ files, diffAddress }: { files: FileLines[]; diffAddress: string }): VNode {
  const worstFirst = files.toSorted((a, b) => b.total - b.covered - (a.total - a.covered));
  const rows = worstFirst.slice(0, MOST_FILES_LISTED).map((file) => {
    const page = `${diffAddress}?${new URLSearchParams({ path: file.path })}`;
    const anchor = fileAnchor(file.path);
    const links = (ranges: LineRange[]): VNode => (
      <span class="line-ranges">
        {ranges.slice(0, MOST_RANGES_LISTED).map((range) => (
          <a key={range[0]} href={`${page}#${lineAnchor(anchor, "RIGHT", range[0])}`}>
            {describeRange(range)}
          </a>
        ))}
        {ranges.length > MOST_RANGES_LISTED && "…"}
        {ranges.length === 0 && "–"}
      </span>
    );
    const name = (
      <a href={`${page}#${anchor}`}>
        <code>{file.path}</code>
      </a>
    );
    return [name, links(file.lines.uncovered), links(file.lines.partial), describePatch(file)];
  });
  return (
    <>
      <FigureTable
        label="Coverage of changed lines, by file"
        headings={["File", "Not covered", "Partly covered", "Changed lines"]}
        rows={rows}
        empty="No changed line is measured."
      />
      {files.length > rows.length && (
        <p class="muted figure-note">And {count(files.length - rows.length, "more file")}.</p>
      )}
    </>
  );
}

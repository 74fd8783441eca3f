// New findings and suggested fixes on a pull request's diff: each under its line, and all of them in brief above it.
import type { VNode } from "preact";
import { describeCounts } from "../../src/common/finding-counts.ts";
import { count, firstLine, placeText } from "../../src/common/words.ts";
import type { DiffPage } from "../../src/git/diff-page.ts";
import type { LineRange } from "../../src/git/reveal-lines.ts";
import type { FindingSummary } from "../../src/operations/findings/shapes.ts";
import type { DiffHooks } from "../diff/hooks.ts";
import { FindingRows } from "../findings/list.tsx";
import { FindingCard, findingAnchor, levelOf } from "../findings/parts.tsx";
import { type PullView, pullPath, type ReviewView } from "../issues/discussion.ts";
import { LevelIcon } from "./annotations.tsx";
import { diffAddress, type Located, Placement } from "./placement.ts";
import { isCountedAsLatest } from "./shown-remarks.ts";
import { ApplyFixes, type Fix, FixCard, fixAnchor } from "./suggested-fix.tsx";
import type { Compared } from "./versions.tsx";

const MOST_UNFOLDED = 5;
const MOST_LINKS = 5;

type ToolRemark = Located & { path: string; first?: number | null; finding?: FindingSummary; fix?: Fix };

function toolRemarks(scene: ReviewView, compared: Compared): ToolRemark[] {
  if (!isCountedAsLatest(scene, compared, "RIGHT")) return [];
  const findings = scene.findings.findings.map((finding): ToolRemark => {
    return { finding, side: "RIGHT", path: finding.path, first: finding.line, line: finding.line };
  });
  const fixes = scene.fixes.fixes.flatMap((fix) => {
    return fix.edits.slice(0, 1).map(({ path, line, end_line }): ToolRemark => {
      return { fix, side: "RIGHT", path, first: line, line: end_line };
    });
  });
  return [...findings, ...fixes];
}

/** Those that the diff has to show, although they may be far from any change. */
export function linesOfToolRemarks(scene: ReviewView, compared: Compared): (LineRange & { path: string })[] {
  return toolRemarks(scene, compared).flatMap(({ path, first, line }) =>
    first && line ? { path, first, last: line } : [],
  );
}

type Drawn = { overview: VNode; hooks: DiffHooks };

/** Adds to the given hooks. */
export function drawToolRemarks(scene: ReviewView, compared: Compared, diff: DiffPage, hooks: DiffHooks): Drawn {
  const { header } = scene;
  const placement = new Placement(diff, toolRemarks(scene, compared));
  const firstWithHelp = new Map<string, FindingSummary>();
  const explainerOf = (finding: FindingSummary): FindingSummary | undefined => {
    const { id, help } = finding.rule;
    const first = help ? firstWithHelp.getOrInsert(`${id} ${help}`, finding) : finding;
    return first === finding ? undefined : first;
  };
  const draw = (isUnderItsLine: boolean, { finding, fix }: ToolRemark): VNode | undefined => {
    if (!finding)
      return fix && <FixCard key={fixAnchor(fix)} scene={scene} fix={fix} isUnderItsLine={isUnderItsLine} />;
    return (
      <FindingCard
        key={findingAnchor(finding)}
        header={header}
        finding={finding}
        isUnderItsLine={isUnderItsLine}
        explainedBy={explainerOf(finding)}
      >
        {header.seesFindings && <a href={`${header.path}/findings/${finding.number}`}>History and dismissal</a>}
      </FindingCard>
    );
  };
  const outside = [...diff.shown.flatMap((file) => placement.beside(file)), ...placement.outside];
  return {
    overview: <Overview scene={scene} outside={outside.flatMap((remark) => draw(false, remark) ?? [])} />,
    hooks: {
      ...hooks,
      underLine: (place) => [
        ...placement.under(place).map((remark) => draw(true, remark)),
        ...[hooks.underLine?.(place)].flat(),
      ],
      hasRemarks: (file) => placement.byFile.has(file.path) || hooks.hasRemarks?.(file) === true,
    },
  };
}

function Overview({ scene, outside }: { scene: ReviewView; outside: VNode[] }): VNode | null {
  const { fixes, omitted } = scene.fixes;
  const hasFixes = fixes.length + omitted > 0;
  if (!scene.findings.counts && !hasFixes) return null;
  return (
    <section class="card annotations-overview tool-overview" aria-label="Findings and fixes">
      <FindingsInBrief scene={scene} />
      {hasFixes && <FixesInBrief scene={scene} />}
      {outside.length > 0 && (
        <details class="outside-diff" open={outside.length <= MOST_UNFOLDED}>
          <summary>{outside.length} outside the diff</summary>
          <div class="stack">{outside}</div>
        </details>
      )}
    </section>
  );
}

function FindingsInBrief({ scene }: { scene: PullView }): VNode | null {
  const { header, pull } = scene;
  const { counts, findings, fixed, warnings, analyses } = scene.findings;
  if (!counts) return null;
  const tools = [...new Set(analyses.map(({ tool }) => tool))].join(", ");
  return (
    <details open={warnings.length > 0 && findings.length <= MOST_UNFOLDED}>
      <summary>
        <span class="title">{describeCounts(counts)}</span> <span class="muted">from {tools}</span>
      </summary>
      <FindingLinks scene={scene} findings={findings} />
      {counts.new > findings.length && <p class="muted">The worst {findings.length} are shown.</p>}
      {warnings.map((warning) => (
        <p key={warning} class="muted">
          {warning}
        </p>
      ))}
      {fixed.length > 0 && (
        <>
          <p class="title">Fixed</p>
          <FindingRows header={header} findings={fixed} />
        </>
      )}
      {header.seesFindings && (
        <p>
          <a href={`${header.path}/findings?pull=${pull.number}`}>List all of this pull request's findings</a>
        </p>
      )}
    </details>
  );
}

function FixesInBrief({ scene }: { scene: ReviewView }): VNode {
  const { fixes, omitted } = scene.fixes;
  const compatible = fixes.filter((fix) => fix.compatible);
  const overlapping = fixes.length - compatible.length;
  const byFile = Map.groupBy(fixes, ({ edits }) => edits[0]?.path);
  return (
    <div class="fixes-in-brief">
      <details class="grow" open={omitted > 0}>
        <summary>
          <span class="title">{count(fixes.length, "suggested fix", "suggested fixes")}</span>{" "}
          <span class="muted">in {count(byFile.size, "file")}</span>
        </summary>
        <ul class="annotation-links">
          {[...byFile].map(([path, inFile]) => (
            <li key={path}>
              <a href={diffAddress(`${pullPath(scene)}/files`, path, fixAnchor(inFile[0] as Fix))}>
                <code class="clip">{path}</code> {inFile.length}
              </a>
            </li>
          ))}
        </ul>
        {overlapping > 0 && (
          <p class="muted">
            {count(overlapping, "overlaps", "overlap")} another, so not all can be committed together.
          </p>
        )}
        {omitted > 0 && (
          <p class="muted">
            {count(omitted, "more change")} cannot be offered here. Run the tool yourself, with the base merged in.
          </p>
        )}
      </details>
      {scene.canApplySuggestions && compatible.length > 1 && (
        <ApplyFixes fixes={compatible}>
          Commit {overlapping > 0 ? "" : "all "}
          {compatible.length} fixes
        </ApplyFixes>
      )}
    </div>
  );
}

function FindingLinks({ scene, findings }: { scene: PullView; findings: FindingSummary[] }): VNode | null {
  if (findings.length === 0) return null;
  return (
    <ul class="annotation-links" aria-label="New findings">
      {findings.map((finding) => (
        <li key={finding.number}>
          <a href={diffAddress(`${pullPath(scene)}/files`, finding.path, findingAnchor(finding))}>
            <LevelIcon level={levelOf(finding.severity)} />
            <span class="grow clip">{firstLine(finding.message)}</span>
            <code class="muted clip">{placeText(finding)}</code>
          </a>
        </li>
      ))}
    </ul>
  );
}

/** For the merge box: the worst few, and the way to the fixes. */
export function ToolRemarkLinks({ scene }: { scene: ReviewView }): VNode {
  const { length } = scene.fixes.fixes;
  return (
    <>
      <FindingLinks scene={scene} findings={scene.findings.findings.slice(0, MOST_LINKS)} />
      {length > 0 && (
        <a class="check" href={`${pullPath(scene)}/files`}>
          {count(length, "suggested fix", "suggested fixes")} on the diff
        </a>
      )}
    </>
  );
}

// A diff with each finding under its line. Those that have no line in it are listed above.
import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { DiffPage } from "../../src/git/diff-page.ts";
import type { Finding } from "../../src/results/annotations.ts";
import { useAddress } from "../components/blocks.tsx";
import { Diff } from "../diff/diff.tsx";
import type { DiffHooks } from "../diff/hooks.ts";
import { placeAddress } from "../repositories/links.ts";
import type { RepositoryHeader } from "../viewer.ts";
import { FindingCard, findingAnchor, LevelCounts, worstFirst } from "./findings.tsx";
import { Placement } from "./placement.ts";

// With more than this above it, the diff would start out of sight.
const MOST_UNFOLDED = 5;

type AnnotatedProps = {
  header: RepositoryHeader;
  /** The commit that the findings are about. */
  sha: string;
  diff: DiffPage;
  findings: Finding[];
  checks: { name: string; url: string | null }[];
  hooks: DiffHooks;
};

export function AnnotatedDiff({ header, sha, diff, findings, checks, hooks }: AnnotatedProps): VNode {
  const placement = new Placement(diff, worstFirst(findings));
  const checkAddresses = new Map(checks.map(({ name, url }) => [name, url]));
  const outside = worstFirst([...diff.shown.flatMap((file) => placement.beside(file)), ...placement.outside]);
  const sourceOf = ({ path, line }: Finding): string | undefined => {
    return path && placeAddress(header, "blob", { ref: sha, path }) + (line ? `#L${line}` : "");
  };
  const card = (finding: Finding, sourceAddress?: string): VNode => (
    <FindingCard finding={finding} sourceAddress={sourceAddress} checkAddresses={checkAddresses} />
  );
  const underLine: DiffHooks["underLine"] = (place) => {
    return [...placement.under(place).map((finding) => card(finding)), ...[hooks.underLine?.(place)].flat()];
  };
  const hasRemarks: DiffHooks["hasRemarks"] = (file) =>
    placement.byFile.has(file.path) || hooks.hasRemarks?.(file) === true;

  return (
    <>
      {findings.length > 0 && (
        <section class="card findings-overview" aria-label="Findings">
          <FilesWithFindings placement={placement} total={findings} />
          {outside.length > 0 && (
            <details class="outside-diff" open={outside.length <= MOST_UNFOLDED}>
              <summary>{count(outside.length, "finding")} outside the diff</summary>
              <div class="stack">{outside.map((finding) => card(finding, sourceOf(finding)))}</div>
            </details>
          )}
        </section>
      )}
      <Diff diff={diff} hooks={{ ...hooks, underLine, hasRemarks }} />
    </>
  );
}

function FilesWithFindings({ placement, total }: { placement: Placement<Finding>; total: Finding[] }): VNode {
  const addressWith = useAddress();
  const files = [...placement.byFile];
  return (
    <details open={files.length <= MOST_UNFOLDED}>
      <summary>
        <span class="title">{count(total.length, "finding")}</span>
        <LevelCounts findings={total} />
      </summary>
      <ul class="finding-links">
        {files.map(([path, findings]) => {
          const address = addressWith({ path, page: undefined, side: undefined, line: undefined, start: undefined });
          return (
            <li key={path}>
              <a href={`${address}#${findingAnchor(findings[0] as Finding)}`}>
                <code class="clip">{path}</code>
                <LevelCounts findings={findings} />
              </a>
            </li>
          );
        })}
      </ul>
    </details>
  );
}

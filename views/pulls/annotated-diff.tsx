// A diff with each annotation under its line. Those that have no line in it are listed above.
import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { DiffPage } from "../../src/git/diff-page.ts";
import type { CommitAnnotation } from "../../src/results/annotations.ts";
import { useAddress } from "../components/blocks.tsx";
import { Diff } from "../diff/diff.tsx";
import type { DiffHooks } from "../diff/hooks.ts";
import { placeAddress } from "../repositories/links.ts";
import type { RepositoryHeader } from "../viewer.ts";
import { AnnotationCard, annotationAnchor, LevelCounts, worstFirst } from "./annotations.tsx";
import { Placement } from "./placement.ts";

// With more than this above it, the diff would start out of sight.
const MOST_UNFOLDED = 5;

type AnnotatedProps = {
  header: RepositoryHeader;
  /** The commit that the annotations are about. */
  sha: string;
  diff: DiffPage;
  annotations: CommitAnnotation[];
  checks: { name: string; url: string | null }[];
  hooks: DiffHooks;
};

export function AnnotatedDiff({ header, sha, diff, annotations, checks, hooks }: AnnotatedProps): VNode {
  const placement = new Placement(diff, worstFirst(annotations));
  const checkAddresses = new Map(checks.map(({ name, url }) => [name, url]));
  const outside = worstFirst([...diff.shown.flatMap((file) => placement.beside(file)), ...placement.outside]);
  const sourceOf = ({ path, line }: CommitAnnotation): string | undefined => {
    return path && placeAddress(header, "blob", { ref: sha, path }) + (line ? `#L${line}` : "");
  };
  const card = (annotation: CommitAnnotation, sourceAddress?: string): VNode => (
    <AnnotationCard annotation={annotation} sourceAddress={sourceAddress} checkAddresses={checkAddresses} />
  );
  const underLine: DiffHooks["underLine"] = (place) => {
    return [...placement.under(place).map((annotation) => card(annotation)), ...[hooks.underLine?.(place)].flat()];
  };
  const hasRemarks: DiffHooks["hasRemarks"] = (file) =>
    placement.byFile.has(file.path) || hooks.hasRemarks?.(file) === true;

  return (
    <>
      {annotations.length > 0 && (
        <section class="card annotations-overview" aria-label="Annotations">
          <FilesWithAnnotations placement={placement} total={annotations} />
          {outside.length > 0 && (
            <details class="outside-diff" open={outside.length <= MOST_UNFOLDED}>
              <summary>{count(outside.length, "annotation")} outside the diff</summary>
              <div class="stack">{outside.map((annotation) => card(annotation, sourceOf(annotation)))}</div>
            </details>
          )}
        </section>
      )}
      <Diff diff={diff} hooks={{ ...hooks, underLine, hasRemarks }} />
    </>
  );
}

function FilesWithAnnotations({
  placement,
  total,
}: {
  placement: Placement<CommitAnnotation>;
  total: CommitAnnotation[];
}): VNode {
  const addressWith = useAddress();
  const files = [...placement.byFile];
  return (
    <details open={files.length <= MOST_UNFOLDED}>
      <summary>
        <span class="title">{count(total.length, "annotation")}</span>
        <LevelCounts annotations={total} />
      </summary>
      <ul class="annotation-links">
        {files.map(([path, annotations]) => {
          const address = addressWith({ path, page: undefined, side: undefined, line: undefined, start: undefined });
          return (
            <li key={path}>
              <a href={`${address}#${annotationAnchor(annotations[0] as CommitAnnotation)}`}>
                <code class="clip">{path}</code>
                <LevelCounts annotations={annotations} />
              </a>
            </li>
          );
        })}
      </ul>
    </details>
  );
}

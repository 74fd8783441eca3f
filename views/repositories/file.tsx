import type { VNode } from "preact";
import { byteSize } from "../../src/common/sizes.ts";
import { count } from "../../src/common/words.ts";
import { type FileCoverage, statesOf, totalsOf } from "../../src/coverage/lines.ts";
import { describeTotals } from "../../src/coverage/words.ts";
import { linesOf, MOST_SHOWN_LINES } from "../../src/forge/revisions.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { showContents } from "../../src/operations/repositories/contents.ts";
import { InSlices, InSteps } from "../components/pacing.tsx";
import { CoverageKey } from "../coverage/marks.tsx";
import { createSteppedPainter } from "../diff/syntax.ts";
import { Markdown } from "../markdown/markdown.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { placeAddress } from "./links.ts";
import { relativeTo } from "./relative-addresses.ts";
import { SourceLine } from "./source-line.tsx";

export type Contents = OutputOf<typeof showContents>;
type FileProps = { header: RepositoryHeader; file: Contents };

const IS_MARKDOWN = /\.(md|markdown)$/i;
const IS_IMAGE = /\.(png|jpe?g|gif|webp|avif|ico|svg)$/i;

const WHY_NOT_SHOWN = {
  binary: "This file is binary.",
  large: "This file is too large to show.",
  lfs: "This file is kept in Git LFS.",
};

export function FileCard({
  header,
  file,
  isPlain,
  coverage,
}: FileProps & { isPlain: boolean; coverage?: FileCoverage }): VNode {
  const { ref, entry, text } = file;
  const lines = linesOf(text ?? "");
  const canRender = IS_MARKDOWN.test(entry.name) || IS_IMAGE.test(entry.name);
  const place = { ref, path: entry.path };
  return (
    <section class="card">
      <header>
        <span class="meta">
          {entry.type === "symlink" && <span>symbolic link</span>}
          {text !== null && <span>{count(lines.length, "line")}</span>}
          <span>{byteSize(entry.size)}</span>
        </span>
        <div class="meta">
          {canRender && text !== null && (
            <a href={placeAddress(header, "blob", place) + (isPlain ? "" : "?plain=1")}>
              {isPlain ? "Preview" : "Source"}
            </a>
          )}
          {text && (
            <a href={placeAddress(header, "blame", place)} data-keeps-lines data-shortcut="b">
              Blame
            </a>
          )}
          <a
            href={placeAddress(header, "blob", { ...place, ref: file.commit }) + (isPlain ? "?plain=1" : "")}
            data-keeps-lines
            data-shortcut="y"
          >
            Permalink
          </a>
          <a href={placeAddress(header, "raw", place)}>Raw</a>
        </div>
      </header>
      {coverage && (
        <div class="coverage-bar">
          <span>
            Coverage: <strong>{describeTotals(totalsOf(coverage))}</strong>
          </span>
          <CoverageKey />
        </div>
      )}
      {canRender && !isPlain ? (
        <Preview header={header} file={file} />
      ) : (
        <Source file={file} lines={lines} coverage={coverage} />
      )}
    </section>
  );
}

/** Where a file's lines are, which for Markdown is not its usual page. */
export function sourceAddress(header: RepositoryHeader, ref: string, path: string): string {
  const isRendered = IS_MARKDOWN.test(path) || IS_IMAGE.test(path);
  return placeAddress(header, "blob", { ref, path }) + (isRendered ? "?plain=1" : "");
}

/** The file as it is meant to be read. */
export function Preview({ header, file }: FileProps): VNode {
  const { ref, entry, text } = file;
  if (IS_IMAGE.test(entry.name)) {
    return <img class="preview" src={placeAddress(header, "raw", { ref, path: entry.path })} alt={entry.name} />;
  }
  if (!text) return <Omission file={file} />;
  if (!IS_MARKDOWN.test(entry.name)) return <pre class="code">{text}</pre>;
  return <Markdown kind="file" text={text} {...relativeTo(header, { ref, path: entry.path })} />;
}

function Omission({ file: { form } }: { file: Contents }): VNode {
  const reason = form && form !== "text" && WHY_NOT_SHOWN[form];
  return <p class="omission">{reason ? `${reason} Choose Raw to download it.` : "This file is empty."}</p>;
}

function Source({ file, lines, coverage }: { file: Contents; lines: string[]; coverage?: FileCoverage }): VNode {
  if (lines.length === 0) return <Omission file={file} />;
  const stateOf = coverage && statesOf(coverage);
  const shown = lines.slice(0, MOST_SHOWN_LINES);
  const drawLine = (html: string, index: number): VNode => {
    return <SourceLine number={index + 1} html={html} coverage={stateOf?.(index + 1)} />;
  };
  function* drawLines(): Generator<void, VNode> {
    const painted = yield* createSteppedPainter()(file.entry.path, shown);
    return <InSlices items={painted} draw={drawLine} />;
  }
  return (
    <>
      <table class="source" data-line-links>
        <colgroup>
          <col class="number" />
          <col />
        </colgroup>
        <tbody>
          <InSteps steps={drawLines} />
        </tbody>
      </table>
      {lines.length > shown.length && (
        <p class="omission">Only the first {count(shown.length, "line")} are shown. Choose Raw for the rest.</p>
      )}
    </>
  );
}

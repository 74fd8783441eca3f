// What checks have found: in full on the diff, and elsewhere as links to there.

import type { VNode } from "preact";
import { count, firstLine } from "../../src/common/words.ts";
import { type CommitAnnotation, identityOf } from "../../src/results/annotations.ts";
import { RING } from "../components/state.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { diffAddress } from "./placement.ts";

export type Level = CommitAnnotation["level"];

const MOST_LINKS = 5;
const WORST_FIRST: Level[] = ["error", "warning", "notice"];
const SHAPES: Record<Level, string> = {
  error: "M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4zM8 5v3.4M8 11v.1",
  warning: "M8 2l6.4 11.5H1.6zM8 6.5v3M8 11.5v.1",
  notice: `${RING}M8 7.5V11M8 5v.1`,
};

export function worstFirst<Item extends { level: Level }>(annotations: Item[]): Item[] {
  return annotations.toSorted((a, b) => WORST_FIRST.indexOf(a.level) - WORST_FIRST.indexOf(b.level));
}

export function annotationAnchor(annotation: CommitAnnotation): string {
  return `annotation-${identityOf(annotation)}`;
}

export function LevelIcon({ level }: { level: Level }): VNode {
  return (
    <svg class="state-icon" data-level={level} viewBox="0 0 16 16" role="img">
      <title>{level}</title>
      <path d={SHAPES[level]} />
    </svg>
  );
}

export function LevelCounts({ annotations }: { annotations: { level: Level }[] }): VNode {
  const byLevel = Map.groupBy(worstFirst(annotations), ({ level }) => level);
  return (
    <>
      {[...byLevel].map(([level, { length }]) => (
        <span key={level} class="state" data-level={level} title={count(length, level)}>
          <LevelIcon level={level} />
          {length}
        </span>
      ))}
    </>
  );
}

function locationOf({ path, line }: CommitAnnotation): string | undefined {
  return line && path ? `${path}:${line}` : path;
}

function extentOf({ line, end_line = 0, column }: CommitAnnotation): string | undefined {
  if (!line) return undefined;
  if (end_line > line) return `lines ${line}–${end_line}`;
  return column ? `line ${line}, column ${column}` : `line ${line}`;
}

type AnnotationProps = {
  annotation: CommitAnnotation;
  /** Where its source can be read, for an annotation that is not drawn under it. */
  sourceAddress?: string;
  /** Where a check's own page is, by its name. */
  checkAddresses: Map<string, string | null>;
};

export function AnnotationCard({ annotation, sourceAddress, checkAddresses }: AnnotationProps): VNode {
  const { level, title, message, contexts, format } = annotation;
  return (
    <article class="annotation" id={annotationAnchor(annotation)} data-level={level}>
      <header class="meta">
        <span class="state">
          <span aria-hidden="true">
            <LevelIcon level={level} />
          </span>
          {level}
        </span>
        {title && <span class="title">{title}</span>}
        {sourceAddress ? (
          <a href={sourceAddress}>
            <code>{locationOf(annotation)}</code>
          </a>
        ) : (
          <span>{extentOf(annotation)}</span>
        )}
        <span class="found-by">
          {contexts.map((name) => (
            <a key={name} href={checkAddresses.get(name) ?? undefined}>
              {name}
            </a>
          ))}
        </span>
      </header>
      {format === "markdown" ? <Markdown kind="report" text={message} /> : <pre>{message}</pre>}
    </article>
  );
}

/** The worst few, each a link to its place on the diff at `address`. */
export function AnnotationLinks({ annotations, address }: { annotations: CommitAnnotation[]; address: string }): VNode {
  const listed = worstFirst(annotations).slice(0, MOST_LINKS);
  return (
    <ul class="annotation-links" aria-label="Annotations">
      {listed.map((annotation) => (
        <li key={annotationAnchor(annotation)}>
          <a href={diffAddress(address, annotation.path, annotationAnchor(annotation))}>
            <LevelIcon level={annotation.level} />
            <span class="grow clip">{firstLine(annotation.message)}</span>
            <code class="muted clip">{locationOf(annotation)}</code>
          </a>
        </li>
      ))}
      {annotations.length > listed.length && (
        <li>
          <a class="muted" href={address}>
            and {count(annotations.length - listed.length, "more annotation")} on the diff
          </a>
        </li>
      )}
    </ul>
  );
}

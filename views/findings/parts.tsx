// A finding, wherever it is shown. What a report says is text. Only a rule's help is Markdown, as SARIF defines it.
import type { ComponentChildren, VNode } from "preact";
import { RANKS, type Severity } from "../../src/common/severities.ts";
import { count, placeText } from "../../src/common/words.ts";
import type { FindingSummary } from "../../src/operations/findings/shapes.ts";
import { Markdown } from "../markdown/markdown.tsx";
import { type Level, LevelIcon } from "../pulls/annotations.tsx";
import { placeAddress } from "../repositories/links.ts";
import type { RepositoryHeader } from "../viewer.ts";

type FindingProps = { header: RepositoryHeader; finding: FindingSummary };

/** Which of an annotation's colours and shapes it has. */
export function levelOf(severity: Severity): Level {
  if (RANKS[severity] >= RANKS.error) return "error";
  return RANKS[severity] === RANKS.warning ? "warning" : "notice";
}

export function SeverityLabel({ severity }: { severity: Severity }): VNode {
  return (
    <span class="state" data-level={levelOf(severity)}>
      <span aria-hidden="true">
        <LevelIcon level={levelOf(severity)} />
      </span>
      {severity}
    </span>
  );
}

type PlaceProps = { header: RepositoryHeader; sha: string; path: string; line: number | null; isLinked?: boolean };

function SourcePlace({ header, sha, path, line, isLinked = true }: PlaceProps): VNode | null {
  if (!path) return null;
  const text = <code>{placeText({ path, line })}</code>;
  return isLinked ? (
    <a href={placeAddress(header, "blob", { ref: sha, path }) + (line ? `#L${line}` : "")}>{text}</a>
  ) : (
    text
  );
}

export function FindingPlace({ header, finding }: FindingProps): VNode {
  const { sha, path, line, in_repository } = finding;
  return <SourcePlace header={header} sha={sha} path={path} line={line} isLinked={in_repository} />;
}

export function DataFlows({ header, finding: { flows, sha }, open }: FindingProps & { open?: boolean }): VNode {
  return (
    <>
      {flows.map((steps, index) => (
        <details key={index} class="finding-more" open={open}>
          <summary>
            Data flow{flows.length > 1 && ` ${index + 1}`}, in {count(steps.length, "step")}
          </summary>
          <ol>
            {steps.map(({ path, line, message }, step) => (
              <li key={step}>
                <SourcePlace header={header} sha={sha} path={path} line={line} /> {message}
              </li>
            ))}
          </ol>
        </details>
      ))}
    </>
  );
}

export function RuleHelp({
  rule,
  open,
  id,
}: {
  rule: FindingSummary["rule"];
  open?: boolean;
  id?: string;
}): VNode | null {
  if (!rule.help && !rule.title && !rule.help_url) return null;
  return (
    <details class="finding-more" open={open}>
      <summary>About {rule.id}</summary>
      {/* A browser opens what it has to, to show the target of a link. */}
      <div id={id}>
        {rule.title && <p>{rule.title}</p>}
        {rule.help && <Markdown kind="report" text={rule.help} />}
      </div>
      {rule.help_url && (
        <p>
          <a href={rule.help_url} rel="nofollow noreferrer">
            {rule.help_url}
          </a>
        </p>
      )}
    </details>
  );
}

export function findingAnchor({ number }: FindingSummary): string {
  return `finding-${number}`;
}

type CardProps = FindingProps & {
  isUnderItsLine: boolean;
  /** Another finding on the page, whose card has the rule's help. Laying it out for each would take long. */
  explainedBy?: FindingSummary;
  children?: ComponentChildren;
};

/** A new finding on a pull request's diff. `children` end its header. */
export function FindingCard({ header, finding, isUnderItsLine, explainedBy, children }: CardProps): VNode {
  const { severity, tool, rule, message, line, end_line } = finding;
  return (
    <article class="annotation finding" id={findingAnchor(finding)} data-level={levelOf(severity)}>
      <header class="meta">
        <SeverityLabel severity={severity} />
        <span class="title">{rule.id}</span>
        <span>new finding from {tool}</span>
        {!isUnderItsLine && <FindingPlace header={header} finding={finding} />}
        {isUnderItsLine && line && end_line && end_line > line && <span>{`lines ${line}–${end_line}`}</span>}
        <span class="found-by">{children}</span>
      </header>
      <pre>{message}</pre>
      <DataFlows header={header} finding={finding} />
      {explainedBy ? (
        <a class="finding-more" href={`#${findingAnchor(explainedBy)}-help`}>
          About {rule.id}
        </a>
      ) : (
        <RuleHelp rule={rule} id={`${findingAnchor(finding)}-help`} />
      )}
    </article>
  );
}

// One finding: what and where it is, what has happened to it, and the decision about it.
import type { VNode } from "preact";
import { firstLine } from "../../src/common/words.ts";
import type { showFinding } from "../../src/operations/findings/findings.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { DISMISSAL_REASONS } from "../../src/results/findings/instances.ts";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Select } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { When } from "../components/time.tsx";
import { shortRef } from "../repositories/links.ts";
import { SourceLine } from "../repositories/source-line.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { DataFlows, FindingPlace, levelOf, RuleHelp, SeverityLabel } from "./parts.tsx";

export type Excerpt = { first: number; lines: string[] };

type FindingProps = OutputOf<typeof showFinding> & { header: RepositoryHeader; excerpt?: Excerpt; canDecide: boolean };

const HAPPENINGS = { appeared: "Appeared in", fixed: "Fixed in", reappeared: "Came back in" };

export function FindingPage(props: FindingProps): VNode {
  const { header, finding, excerpt, canDecide } = props;
  const { number, state, severity, tool, rule, message } = finding;
  const title = firstLine(message).slice(0, 200);
  return (
    <RepositoryLayout header={header} tab="Findings" title={`${title} · Finding ${number}`}>
      <h1>
        {title} <span class="muted">· finding {number}</span>
      </h1>
      <div class="meta">
        <span class={state === "open" ? "badge warning" : "badge"}>{state}</span>
        <a href={`${header.path}/findings?${new URLSearchParams({ tool, rule: rule.id })}`}>
          {tool} {rule.id}
        </a>
        {rule.tags.map((tag) => (
          <span key={tag}>{tag}</span>
        ))}
      </div>
      <article class="annotation finding" data-level={levelOf(severity)}>
        <header class="meta">
          <SeverityLabel severity={severity} />
          <FindingPlace header={header} finding={finding} />
        </header>
        <pre>{message}</pre>
        {excerpt && (
          <table class="source finding-excerpt">
            <tbody>
              {excerpt.lines.map((text, index) => {
                const line = excerpt.first + index;
                const isFound = line >= (finding.line ?? 0) && line <= (finding.end_line ?? 0);
                const html = Bun.escapeHTML(text);
                return <SourceLine key={line} number={line} html={isFound ? `<mark>${html}</mark>` : html} />;
              })}
            </tbody>
          </table>
        )}
        <DataFlows header={header} finding={finding} open />
        <RuleHelp rule={rule} open />
      </article>
      {canDecide && <Decision {...props} />}
      <Sightings {...props} />
      {props.history.length > 0 && <History {...props} />}
    </RepositoryLayout>
  );
}

function Decision({ finding: { dismissal } }: FindingProps): VNode {
  if (dismissal) {
    return (
      <Card title="Dismissed" actions={<ActionButton name="reopen">Reopen</ActionButton>}>
        <p class="figure-note">
          {dismissal.by} dismissed it as “{dismissal.reason}”. It counts on no branch or pull request.
        </p>
      </Card>
    );
  }
  return (
    <Card title="Dismiss it on every branch">
      <Form name="dismiss" id="dismiss" class="filters figure-note">
        <Select
          label="Reason"
          name="reason"
          options={[{ value: "", label: "choose one" }, ...DISMISSAL_REASONS]}
          required
        />
        <Field label="Comment" name="comment" />
        <button type="submit">Dismiss</button>
      </Form>
    </Card>
  );
}

function Sightings({ header, instances }: FindingProps): VNode {
  return (
    <Card title="Where it has been seen">
      <ul class="rows">
        {instances.map((instance) => {
          const { id, pull, branch, ref, category } = instance.analysis;
          return (
            <li key={id}>
              <div class="grow">
                {pull ? (
                  <a href={`${header.path}/pull/${pull}/files`}>Pull request #{pull}</a>
                ) : (
                  <code class="ref">{branch ?? ref}</code>
                )}
                <div class="meta">
                  <FindingPlace header={header} finding={instance} />
                  <span>{category}</span>
                </div>
              </div>
              <span class="badge">{instance.state}</span>
            </li>
          );
        })}
      </ul>
    </Card>
  );
}

function History({ header, history }: FindingProps): VNode {
  return (
    <Card title="History">
      <ul class="rows">
        {history.map(({ kind, sha, actor, reason, comment, at }, index) => (
          <li key={index}>
            <span class="grow">
              {sha ? (
                <>
                  {HAPPENINGS[kind as keyof typeof HAPPENINGS]}{" "}
                  <a href={`${header.path}/commit/${sha}`}>{shortRef(sha)}</a>
                </>
              ) : (
                `${actor} ${kind} it${reason ? ` as “${reason}”` : ""}${comment ? `: ${comment}` : ""}`
              )}
            </span>
            <When time={at} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

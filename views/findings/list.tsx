// A repository's findings, and the scanners that report them.
import type { VNode } from "preact";
import { SEVERITIES, THRESHOLDS } from "../../src/common/severities.ts";
import { count, firstLine } from "../../src/common/words.ts";
import type { listFindings } from "../../src/operations/findings/findings.ts";
import type { AnalysisSummary, FindingSummary } from "../../src/operations/findings/shapes.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Card, Code, Empty, useAddress } from "../components/blocks.tsx";
import { ActionButton, ANY, Field, Form, Select } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { When } from "../components/time.tsx";
import { shortRef } from "../repositories/links.ts";
import type { RepositoryHeader } from "../viewer.ts";
import { FindingPlace, SeverityLabel } from "./parts.tsx";

const STATES = { open: "Open", dismissed: "Dismissed", fixed: "Fixed" } as const;

const EXAMPLE = `- run: |
    ruff check --exit-zero --output-format sarif > ruff.sarif
    reviewos findings report ruff.sarif`;

type ListProps = OutputOf<typeof listFindings> & {
  header: RepositoryHeader;
  filter: Record<string, string>;
  /** Whose findings they are: a branch, a pull request or a run. */
  subject: string;
  /** The branch's latest commit. */
  tip?: string;
  failOn: string;
  canDecide: boolean;
};

export function FindingsPage(props: ListProps): VNode {
  const { header, subject, analyses, findings, counts, filter, next, failOn } = props;
  const addressWith = useAddress();
  return (
    <RepositoryLayout header={header} tab="Findings" title="Findings">
      <div class="heading">
        <h1>Findings of {subject}</h1>
        {analyses.length > 0 && (
          <nav class="segments" aria-label="State">
            {Object.entries(STATES).map(([state, label]) => (
              <a
                key={state}
                href={addressWith({ state, cursor: undefined })}
                aria-current={state === (filter.state || "open") || undefined}
              >
                {label} {counts[state as keyof typeof STATES].toLocaleString("en-GB")}
              </a>
            ))}
          </nav>
        )}
      </div>
      <Filters {...props} />
      {findings.length > 0 ? <FindingRows header={header} findings={findings} /> : <NoFindings {...props} />}
      {next && (
        <p>
          <a class="button" rel="next" href={addressWith({ cursor: next })}>
            More
          </a>
        </p>
      )}
      {analyses.length > 0 && <Scanners {...props} />}
      {header.canAdminister && (
        <Card title="The check on pull requests">
          <Form name="threshold" class="filters figure-note" saved={{ fail_on: failOn }}>
            <Select
              label="Least severity at which a new finding fails it"
              name="fail_on"
              value={failOn}
              options={[...THRESHOLDS]}
            />
            <button type="submit">Save</button>
          </Form>
        </Card>
      )}
    </RepositoryLayout>
  );
}

function Filters({ filter, analyses }: ListProps): VNode {
  const tools = [...new Set([...analyses.map(({ tool }) => tool), filter.tool ?? ""])].filter(Boolean);
  const severities = SEVERITIES.map((value) => ({ value, label: `${value} or worse` }));
  const kept = ["state", "pull", "run"].filter((name) => filter[name]);
  return (
    <form class="filters" method="get" aria-label="Filter the findings">
      {kept.map((name) => (
        <input key={name} type="hidden" name={name} value={filter[name]} />
      ))}
      <Field label="Text" name="q" value={filter.q} />
      <Select label="Severity" name="severity" value={filter.severity} options={[ANY, ...severities]} />
      <Select label="Tool" name="tool" value={filter.tool} options={[ANY, ...tools]} />
      <Field label="Rule" name="rule" value={filter.rule} />
      <Field label="Path" name="path" value={filter.path} placeholder="src/" />
      {!filter.pull && !filter.run && <Field label="Branch" name="ref" value={filter.ref} suggests="branches" />}
      <button type="submit">Filter</button>
    </form>
  );
}

export function FindingRows({ header, findings }: { header: RepositoryHeader; findings: FindingSummary[] }): VNode {
  return (
    <ul class="card rows finding-rows">
      {findings.map((finding) => (
        <li key={finding.number}>
          <span class="state-column">
            <SeverityLabel severity={finding.severity} />
          </span>
          <div class="grow">
            <a class="title" href={`${header.path}/findings/${finding.number}`}>
              {firstLine(finding.message).slice(0, 200) || finding.rule.id}
            </a>
            <div class="meta">
              <FindingPlace header={header} finding={finding} />
              <span>
                {finding.tool} {finding.rule.id}
              </span>
              <span>
                found <When time={finding.created_at} />
              </span>
            </div>
          </div>
          {finding.state !== "open" && <span class="badge">{finding.dismissal?.reason ?? finding.state}</span>}
        </li>
      ))}
    </ul>
  );
}

function NoFindings({ analyses, subject, filter }: ListProps): VNode {
  if (analyses.length === 0) {
    return (
      <Empty title={`No scanner has reported on ${subject}`} guide="findings">
        <p>
          So nothing is known about it. Have a workflow send any scanner's SARIF, as below or with{" "}
          <code>github/codeql-action/upload-sarif</code>.
        </p>
        <Code>{EXAMPLE}</Code>
      </Empty>
    );
  }
  const isNarrowed = ["q", "severity", "tool", "rule", "path"].some((name) => filter[name]);
  return (
    <Empty title={isNarrowed ? "No finding matches" : `No ${filter.state || "open"} findings`}>
      <p>{isNarrowed ? "Try fewer filters, or another state." : "That is as of the commits below."}</p>
    </Empty>
  );
}

function Scanners({ header, analyses, tip, canDecide }: ListProps): VNode {
  const question = ({ tool, ref }: AnalysisSummary): string => {
    return `Delete this scanner's analyses of ${ref}? What only ${tool} found there leaves the list until it reports again.`;
  };
  return (
    <Card title="Scanners">
      <ul class="rows">
        {analyses.map((analysis) => (
          <li key={analysis.id}>
            <div class="grow">
              <span class="title">{analysis.tool}</span> <small>{analysis.tool_version}</small>
              <div class="meta">
                <span>
                  {count(analysis.results, "finding")} in{" "}
                  <a href={`${header.path}/commit/${analysis.sha}`}>{shortRef(analysis.sha)}</a>
                </span>
                <When time={analysis.created_at} />
                {analysis.category && <span>{analysis.category}</span>}
              </div>
              {analysis.warning && <div class="meta">{analysis.warning}</div>}
            </div>
            {tip && analysis.sha !== tip && <span class="badge warning">not the latest commit</span>}
            {canDecide && (
              <ActionButton name="forget" values={{ analysis: analysis.id, all: "true" }} confirm={question(analysis)}>
                Delete
              </ActionButton>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}

/** For a workflow run's page. */
export function RunFindings({
  header,
  run,
  analyses,
}: {
  header: RepositoryHeader;
  run: number;
  analyses: AnalysisSummary[];
}): VNode {
  const totals = analyses.map(({ tool, results }) => `${count(results, "finding")} from ${tool}`);
  return (
    <Card title="Findings" actions={<a href={`${header.path}/findings?run=${run}`}>List them</a>}>
      <p class="figure-note">{totals.join(", ")}</p>
    </Card>
  );
}

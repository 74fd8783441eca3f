import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import { checksFor } from "../../src/forge/required-checks.ts";
import type { CheckSummary } from "../../src/operations/pulls/check-shapes.ts";
import { Empty } from "../components/blocks.tsx";
import { StateLabel } from "../components/state.tsx";
import { CoverageCard, type SummaryProps } from "../coverage/summary.tsx";
import { type PullView, pullPath } from "../issues/discussion.ts";
import { Markdown } from "../markdown/markdown.tsx";
import { shortRef } from "../repositories/links.ts";
import { type TestResults, TestResultsCard } from "../test-results/results.tsx";
import { AnnotationLinks } from "./annotations.tsx";
import { PullLayout } from "./pull-layout.tsx";

const MOST_ROWS = 8;
const MOST_TELLING_FIRST = ["failed", "cancelled", "running", "queued", "succeeded", "skipped"];

function inOrder(checks: CheckSummary[]): CheckSummary[] {
  return checks.toSorted((a, b) => MOST_TELLING_FIRST.indexOf(a.state) - MOST_TELLING_FIRST.indexOf(b.state));
}

function unreported({ pull, checks }: PullView): string[] {
  return pull.required_checks.filter((name) => checksFor(name, checks.checks).length === 0);
}

function CheckLine({ scene, check }: { scene: PullView; check: CheckSummary }): VNode {
  const isRequired = scene.pull.required_checks.some((name) => checksFor(name, [check]).length > 0);
  return (
    <div class="check">
      <span class="state-column">
        <StateLabel state={check.state} />
      </span>
      <div class="grow">
        <span class="title">{check.name}</span> <small>{check.origin.replace(/^.*\//, "")}</small>
        {check.description && <div class="meta">{check.description}</div>}
      </div>
      {check.tolerated && <span class="badge">allowed to fail</span>}
      {isRequired && <span class="badge">required</span>}
      {check.url && <a href={check.url}>Details</a>}
    </div>
  );
}

function Unreported({ name }: { name: string }): VNode {
  return (
    <div class="check">
      <span class="state-column state blocked">no report</span>
      <span class="grow title">{name}</span>
      <span class="badge">required</span>
    </div>
  );
}

/** The checks in brief, those that need attention first. */
export function CheckRows({ scene }: { scene: PullView }): VNode {
  const checks = inOrder(scene.checks.checks);
  return (
    <div class="check-rows">
      {unreported(scene).map((name) => (
        <Unreported key={name} name={name} />
      ))}
      {checks.slice(0, MOST_ROWS).map((check) => (
        <CheckLine key={check.id} scene={scene} check={check} />
      ))}
      {checks.length > MOST_ROWS && (
        <a class="check" href={`${pullPath(scene)}/checks`}>
          and {count(checks.length - MOST_ROWS, "more check")}
        </a>
      )}
    </div>
  );
}

export function ChecksPage({
  scene,
  tests,
  coverage,
}: {
  scene: PullView;
  tests: TestResults;
  coverage: SummaryProps;
}): VNode {
  const { header, checks, annotations } = scene;
  const files = `${pullPath(scene)}/files`;
  const foundBy = (name: string): typeof annotations => annotations.filter(({ contexts }) => contexts.includes(name));
  const names = checks.checks.map(({ name }) => name);
  const others = annotations.filter(({ contexts }) => !contexts.some((context) => names.includes(context)));
  return (
    <PullLayout scene={scene} tab="/checks">
      <div class="meta">
        <span>
          On the latest commit, <a href={`${header.path}/commit/${checks.sha}`}>{shortRef(checks.sha)}</a>
        </span>
        <a href={`${header.path}/runs?sha=${checks.sha}`}>Its runs</a>
      </div>
      <TestResultsCard path={header.path} results={tests} />
      <CoverageCard {...coverage} diffAddress={files} />
      {checks.checks.length === 0 && <NoChecks scene={scene} />}
      {unreported(scene).map((name) => (
        <section key={name} class="card">
          <Unreported name={name} />
        </section>
      ))}
      {inOrder(checks.checks).map((check) => (
        <section key={check.id} class="card check-card" id={`check-${check.id}`} aria-label={check.name}>
          <CheckLine scene={scene} check={check} />
          {foundBy(check.name).length > 0 && <AnnotationLinks annotations={foundBy(check.name)} address={files} />}
          {check.summary && <Markdown kind="report" text={check.summary} repositoryPath={header.path} />}
        </section>
      ))}
      {others.length > 0 && (
        <section class="card check-card" aria-label="Other annotations">
          <h2 class="check">Other annotations</h2>
          <AnnotationLinks annotations={others} address={files} />
        </section>
      )}
    </PullLayout>
  );
}

function NoChecks({ scene: { header, pull } }: { scene: PullView }): VNode {
  return (
    <Empty title="No check has reported on this commit" guide="pulls">
      <p>
        {pull.draft && "A draft starts no runs, unless the repository's settings say so. "}
        {pull.conflicts.length > 0 && "With a conflict, there is no merge commit to run on. "}A workflow with{" "}
        <code>on: pull_request</code> reports here. If there is one, the{" "}
        <a href={`${header.path}/workflows`}>workflows page</a> says why it did not run.
      </p>
    </Empty>
  );
}

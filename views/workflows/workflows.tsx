import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import { shortName } from "../../src/git/refs.ts";
import type { TemplateList } from "../../src/operations/workflows/templates.ts";
import type { WorkflowSummary } from "../../src/operations/workflows/workflows.ts";
import { formatProblem } from "../../src/workflow/problem.ts";
import { STARTERS } from "../../src/workflow/starters.ts";
import { Card, Code, Empty } from "../components/blocks.tsx";
import { ActionButton } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { When } from "../components/time.tsx";
import { BadgeSnippet } from "../notifications/badge.tsx";
import { shortRef } from "../repositories/links.ts";
import type { RepositoryHeader } from "../viewer.ts";
import { type ChosenRef, DispatchForm } from "./dispatch-form.tsx";
import { OfferedTemplates } from "./templates.tsx";

type Shared = {
  url: string;
  header: RepositoryHeader;
  defaultBranch: string;
  canDispatch: boolean;
  canFollow: boolean;
  chosen?: ChosenRef;
};

export function WorkflowsPage({
  workflows,
  templates,
  ...shared
}: Shared & TemplateList & { workflows: WorkflowSummary[] }): VNode {
  return (
    <RepositoryLayout header={shared.header} tab="Workflows" title="Workflows">
      <div class="heading">
        <h1>Workflows</h1>
        {shared.canFollow && (
          <a class="button" href={`${shared.header.path}/notifications`}>
            Notify me
          </a>
        )}
      </div>
      {workflows.map((workflow) => (
        <Workflow key={workflow.id} workflow={workflow} {...shared} />
      ))}
      <OfferedTemplates owner={shared.header.owner} branch={shared.defaultBranch} templates={templates} />
      {workflows.length === 0 && <Starters />}
    </RepositoryLayout>
  );
}

function explainState({ state, events }: WorkflowSummary, defaultBranch: string): string {
  if (state === "removed") return `Its file is not on ${defaultBranch}. It runs only for branches that have the file.`;
  if (state === "disabled") return "Somebody switched it off, so it starts no runs.";
  return state === "broken" ? "Its file has errors, so it cannot start." : `Runs on ${events.join(", ")}.`;
}

function Workflow({
  workflow,
  url,
  header,
  defaultBranch,
  canDispatch,
  chosen,
}: Shared & { workflow: WorkflowSummary }): VNode {
  const { name, path, state, errors, warnings, scheduled_at } = workflow;
  const title = (
    <>
      <a href={`${header.path}/runs?${new URLSearchParams({ workflow: path })}`}>{name}</a>{" "}
      <span class={`badge ${state}`}>{state}</span>
    </>
  );
  const toggle = canDispatch && (
    <ActionButton name={state === "disabled" ? "enable" : "disable"} values={{ workflow: path }}>
      {state === "disabled" ? "Enable" : "Disable"}
    </ActionButton>
  );
  return (
    <Card title={title} actions={toggle}>
      <div class="fields">
        {workflow.description && <p>{workflow.description}</p>}
        <div class="meta">
          <code>{path}</code>
          <span>{explainState(workflow, defaultBranch)}</span>
          {scheduled_at && (
            <span>
              Next scheduled: <When time={scheduled_at} />
            </span>
          )}
        </div>
        {errors.length > 0 && <Code>{errors.map((problem) => formatProblem(path, problem)).join("\n\n")}</Code>}
        {warnings.length > 0 && (
          <details>
            <summary>{count(warnings.length, "warning")}</summary>
            <Code>{warnings.map((problem) => formatProblem(path, problem)).join("\n\n")}</Code>
          </details>
        )}
        {canDispatch && state === "active" && workflow.events.includes("workflow_dispatch") && (
          <DispatchForm workflow={workflow} defaultBranch={defaultBranch} chosen={chosen} />
        )}
        <BadgeSnippet url={url} repositoryPath={header.path} workflow={workflow} />
      </div>
      <TurnedAway events={workflow.turned_away} />
    </Card>
  );
}

function TurnedAway({ events }: { events: WorkflowSummary["turned_away"] }): VNode {
  return (
    <ul class="rows" aria-label="The latest events that started no run">
      {events.map(({ event, ref, sha, reason, created_at }) => (
        <li key={`${created_at} ${ref}`}>
          <div class="grow">
            {reason}
            <div class="meta">
              <span>{event} started no run</span>
              <code class="ref">{shortName(ref)}</code>
              <code>{shortRef(sha)}</code>
              <When time={created_at} />
            </div>
          </div>
        </li>
      ))}
    </ul>
  );
}

function Starters(): VNode {
  return (
    <>
      <Empty title="No workflows yet" guide="workflows">
        <p>
          Save one of these as <code>.github/workflows/ci.yml</code> and push. Any GitHub Actions workflow will do.
        </p>
      </Empty>
      <div class="tiles">
        {STARTERS.map(({ title, text }) => (
          <Card key={title} title={title}>
            <Code>{text}</Code>
          </Card>
        ))}
      </div>
    </>
  );
}

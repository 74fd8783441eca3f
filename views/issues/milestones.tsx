import type { VNode } from "preact";
import { isoDate } from "../../src/common/time.ts";
import type { MilestoneSummary } from "../../src/operations/issues/shapes.ts";
import { Empty, NextPage } from "../components/blocks.tsx";
import { FoldedForm } from "../components/folded-form.tsx";
import { ActionButton, Field, Submit, TextArea } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { type RepositoryHeader, useViewer } from "../viewer.ts";
import { type Item, Rows, StateSwitch } from "./rows.tsx";

type Editable = { title: string; due_on: string; description: string };

export function savedMilestone({ title, due_on, description }: MilestoneSummary): Editable {
  return { title, due_on: due_on?.slice(0, 10) ?? "", description };
}

type Shared = { header: RepositoryHeader; state: string; next: string | null; canManage: boolean };

export function MilestonesPage(props: Shared & { milestones: MilestoneSummary[] }): VNode {
  const { header, state, milestones, next, canManage } = props;
  return (
    <RepositoryLayout header={header} tab="Issues" title="Milestones">
      <div class="actions">
        <h1>Milestones</h1>
        <StateSwitch current={state} />
      </div>
      {canManage && (
        <FoldedForm summary={<span class="button primary">New milestone</span>} name="create">
          <MilestoneFields />
          <Submit>Create the milestone</Submit>
        </FoldedForm>
      )}
      {milestones.length > 0 ? (
        <ul class="card rows milestones">
          {milestones.map((milestone) => (
            <li key={milestone.number}>
              <div class="grow">
                <a class="title" href={new URL(milestone.url).pathname}>
                  {milestone.title}
                </a>
                <Due milestone={milestone} />
              </div>
              <Progress milestone={milestone} />
            </li>
          ))}
        </ul>
      ) : (
        <Empty title={`No ${state === "all" ? "" : state} milestones`}>
          <p>
            A milestone gathers the issues and pull requests that are due together. Creating one needs write access.
          </p>
        </Empty>
      )}
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}

export function MilestonePage(props: Shared & { milestone: MilestoneSummary; items: Item[] }): VNode {
  const { header, milestone, state, items, next, canManage } = props;
  const saved = savedMilestone(milestone);
  return (
    <RepositoryLayout header={header} tab="Issues" title={milestone.title}>
      <div class="heading">
        <div class="grow">
          <h1>{milestone.title}</h1>
          <Due milestone={milestone} />
        </div>
        <div class="actions">
          <a class="button" href={`${header.path}/milestones`}>
            Milestones
          </a>
          {canManage && <Controls milestone={milestone} />}
        </div>
      </div>
      <Progress milestone={milestone} />
      {milestone.description && <Markdown kind="comment" text={milestone.description} repositoryPath={header.path} />}
      {canManage && (
        <FoldedForm summary="Edit" name="edit" saved={saved}>
          <MilestoneFields {...saved} />
          <Submit>Save the milestone</Submit>
        </FoldedForm>
      )}
      <div class="actions">
        <StateSwitch current={state} />
      </div>
      {items.length > 0 ? (
        <Rows items={items.map((item) => ({ ...item, milestone: null }))} />
      ) : (
        <Empty title={state === "all" ? "Nothing here yet" : `Nothing ${state} here`}>
          <p>Choose this milestone beside an issue or pull request to add it.</p>
        </Empty>
      )}
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}

function Controls({ milestone: { title, state } }: { milestone: MilestoneSummary }): VNode {
  const isOpen = state === "open";
  return (
    <>
      <ActionButton name="state" values={{ state: isOpen ? "closed" : "open" }}>
        {isOpen ? "Close" : "Reopen"}
      </ActionButton>
      <ActionButton
        name="delete"
        tone="danger"
        confirm={`Delete the milestone ${title}? Its issues and pull requests stay, with no milestone.`}
      >
        Delete
      </ActionButton>
    </>
  );
}

function MilestoneFields({ title, due_on, description }: Partial<Editable>): VNode {
  return (
    <>
      <div class="tiles">
        <Field label="Title" name="title" value={title} required />
        <Field label="Due on" name="due_on" type="date" value={due_on} />
      </div>
      <TextArea label="Description" name="description" value={description} hint="Markdown." />
    </>
  );
}

function Due({ milestone: { state, due_on } }: { milestone: MilestoneSummary }): VNode {
  const today = isoDate(useViewer().now);
  const day = due_on?.slice(0, 10);
  return (
    <div class="meta">
      {state === "closed" && <span class="badge">closed</span>}
      {state === "open" && day && day < today && <span class="badge warning">overdue</span>}
      <span>{day ? `Due on ${day}` : "No due date"}</span>
    </div>
  );
}

export function Progress({ milestone }: { milestone: MilestoneSummary }): VNode {
  const { open_issues: open, closed_issues: closed } = milestone;
  const percent = Math.floor((100 * closed) / Math.max(open + closed, 1));
  return (
    <div class="milestone-progress">
      <progress max={100} value={percent} aria-label={`Progress of ${milestone.title}`} />
      <div class="meta">
        <span>{percent}% done</span>
        <span>{open} open</span>
        <span>{closed} closed</span>
      </div>
    </div>
  );
}

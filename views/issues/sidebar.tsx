import type { ComponentChildren, VNode } from "preact";
import { LOCK_REASONS } from "../../src/forge/issues/issues.ts";
import type { IssueSummary, LabelSummary } from "../../src/operations/issues/shapes.ts";
import { Avatar } from "../components/avatar.tsx";
import { FoldedForm } from "../components/folded-form.tsx";
import { ActionButton, CheckboxList, Field, Select, Submit } from "../components/form.tsx";
import type { Discussion } from "./discussion.ts";
import { LabelChip } from "./marks.tsx";
import { Progress } from "./milestones.tsx";

export function SideSection({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

// Any others are found by typing.
const MOST_LABELS_LISTED = 30;

type TriageProps = { scene: Discussion; issue: IssueSummary; labels: LabelSummary[] };

export function Triage({ scene, issue, labels }: TriageProps): VNode {
  const own = issue.labels.map(({ name }) => name);
  const options = labels
    .filter(({ name }, index) => index < MOST_LABELS_LISTED || own.includes(name))
    .map((label) => ({ value: label.name, label: <LabelChip label={label} /> }));
  return (
    <>
      <SideSection title="Assignees">
        <div class="actions">
          {issue.assignees.map((name) => (
            <a key={name} href={`/${name}`}>
              <Avatar name={name} />
              {name}
            </a>
          ))}
          {issue.assignees.length === 0 && <span class="muted">Nobody</span>}
        </div>
        {scene.canManage && (
          <FoldedForm summary="Change" name="assign" saved={{ assignees: issue.assignees }}>
            <Field
              label="Users"
              name="assignees"
              value={issue.assignees.join(", ")}
              suggests="people"
              takesSeveral
              hint="With commas between."
            />
            <Submit>Save the assignees</Submit>
          </FoldedForm>
        )}
      </SideSection>
      <SideSection title="Labels">
        <div class="actions">
          {issue.labels.map((label) => (
            <LabelChip key={label.id} label={label} />
          ))}
          {issue.labels.length === 0 && <span class="muted">None</span>}
        </div>
        {scene.canManage && (
          <FoldedForm summary="Change" name="label" saved={{ labels: own }}>
            <CheckboxList label="Labels" name="labels" value={own} options={options} />
            <Field label="Other or new labels" name="added" suggests="labels" takesSeveral />
            <Submit>Save the labels</Submit>
          </FoldedForm>
        )}
      </SideSection>
      <MilestoneSection scene={scene} issue={issue} />
      {scene.canManage && <LockSection issue={issue} />}
    </>
  );
}

function MilestoneSection({ scene, issue: { milestone } }: Omit<TriageProps, "labels">): VNode {
  const title = milestone?.title ?? "";
  return (
    <SideSection title="Milestone">
      {milestone ? <a href={new URL(milestone.url).pathname}>{title}</a> : <span class="muted">None</span>}
      {milestone && <Progress milestone={milestone} />}
      {scene.canManage && (
        <FoldedForm summary="Change" name="milestone" saved={{ milestone: title }}>
          <Field label="Milestone" name="milestone" value={title} suggests="milestones" hint="Empty for none." />
          <Submit>Save the milestone</Submit>
        </FoldedForm>
      )}
    </SideSection>
  );
}

function LockSection({ issue }: { issue: IssueSummary }): VNode {
  return (
    <SideSection title="Conversation">
      <span class="muted">{issue.locked ? "Locked to those with write access" : "Open to every reader"}</span>
      {issue.locked ? (
        <ActionButton name="unlock">Unlock</ActionButton>
      ) : (
        <FoldedForm summary="Lock" name="lock">
          <Select label="Reason" name="reason" options={[{ value: "", label: "none" }, ...LOCK_REASONS]} />
          <Submit>Lock the conversation</Submit>
        </FoldedForm>
      )}
    </SideSection>
  );
}

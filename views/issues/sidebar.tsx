import type { ComponentChildren, VNode } from "preact";
import type { IssueSummary, LabelSummary } from "../../src/operations/issues/shapes.ts";
import { FoldedForm } from "../components/folded-form.tsx";
import { CheckboxList, Field, Submit } from "../components/form.tsx";
import type { Discussion } from "./discussion.ts";
import { LabelChip } from "./marks.tsx";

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
    </>
  );
}

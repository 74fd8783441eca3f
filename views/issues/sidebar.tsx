import type { ComponentChildren, VNode } from "preact";
import type { IssueSummary, LabelSummary } from "../../src/operations/issues/shapes.ts";
import { FoldedForm } from "../components/folded-form.tsx";
import { Field, Submit } from "../components/form.tsx";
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

type TriageProps = { scene: Discussion; issue: IssueSummary; labels: LabelSummary[] };

export function Triage({ scene, issue, labels }: TriageProps): VNode {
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
          <FoldedForm summary="Change" name="assign">
            <Field label="Users" name="assignees" value={issue.assignees.join(", ")} hint="With commas between." />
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
          <FoldedForm summary="Change" name="label">
            {labels.map((label) => (
              <label key={label.id} class="actions">
                <input
                  type="checkbox"
                  name="kept[]"
                  value={label.name}
                  checked={issue.labels.some(({ id }) => id === label.id)}
                />
                <LabelChip label={label} />
              </label>
            ))}
            <Field label="New labels" name="added" />
            <Submit>Save the labels</Submit>
          </FoldedForm>
        )}
      </SideSection>
    </>
  );
}

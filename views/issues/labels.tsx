import type { VNode } from "preact";
import type { LabelSummary } from "../../src/operations/issues/shapes.ts";
import { Empty } from "../components/blocks.tsx";
import { FoldedForm } from "../components/folded-form.tsx";
import { ActionButton, Field, Form, Submit } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { LabelChip } from "./marks.tsx";

type LabelsProps = { header: RepositoryHeader; labels: LabelSummary[]; canManage: boolean };

export function LabelsPage({ header, labels, canManage }: LabelsProps): VNode {
  return (
    <RepositoryLayout header={header} tab="Issues" title="Labels">
      <h1>Labels</h1>
      {canManage && (
        <Form name="create" class="filters">
          <Field label="Name" name="name" required />
          <Field label="Colour" name="colour" placeholder="d9485f" />
          <Field label="Description" name="description" />
          <button type="submit" class="primary">
            Create the label
          </button>
        </Form>
      )}
      {labels.length > 0 ? (
        <ul class="card rows">
          {labels.map((label) => (
            <li key={label.id} class="editable">
              <a href={`${header.path}/issues?${new URLSearchParams({ label: label.name })}`}>
                <LabelChip label={label} />
              </a>
              <span class="grow muted">{label.description}</span>
              {canManage && <EditLabel {...label} />}
              {canManage && (
                <ActionButton
                  name="delete"
                  confirm={`Delete the label ${label.name}? It comes off every issue and pull request that has it.`}
                  values={{ name: label.name }}
                  tone="danger"
                >
                  Delete
                </ActionButton>
              )}
            </li>
          ))}
        </ul>
      ) : (
        <Empty title="No labels yet" guide="issues">
          <p>Somebody with write access can add one here, or from an issue or pull request.</p>
        </Empty>
      )}
    </RepositoryLayout>
  );
}

function EditLabel({ name, colour, description }: LabelSummary): VNode {
  return (
    <FoldedForm summary="Edit" name="save" values={{ name }} saved={{ new_name: name, colour, description }}>
      <Field label="Name" name="new_name" value={name} required />
      <Field label="Colour" name="colour" value={colour} required />
      <Field label="Description" name="description" value={description} />
      <Submit>Save the label</Submit>
    </FoldedForm>
  );
}

import type { ComponentChildren, VNode } from "preact";
import { Form, type FormProps, useRefusedForm } from "./form.tsx";

export function DeleteCommentForm({ name, values }: Pick<FormProps, "name" | "values">): VNode {
  return (
    <FoldedForm summary="Delete" name={name} values={values}>
      <div>
        <button type="submit" class="danger">
          Delete the comment
        </button>
      </div>
    </FoldedForm>
  );
}

/** A form behind a word. It is open if it was just refused, so that what was typed is in sight. */
export function FoldedForm({ summary, ...form }: FormProps & { summary: ComponentChildren }): VNode {
  const wasRefused = useRefusedForm(form.name, form.values) !== undefined;
  return (
    <details class="folded" open={wasRefused}>
      <summary>{summary}</summary>
      <Form class="fields" {...form} />
    </details>
  );
}

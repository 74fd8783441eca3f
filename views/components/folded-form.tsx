import type { ComponentChildren, VNode } from "preact";
import { Form, type FormProps, useRefusedForm } from "./form.tsx";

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

import type { VNode } from "preact";
import type { InputField as Input } from "../../src/operations/runs/shapes.ts";
import type { WorkflowSummary } from "../../src/operations/workflows/workflows.ts";
import { Field, Form } from "../components/form.tsx";
import { InputField } from "../components/input-field.tsx";

export type ChosenRef = {
  workflow: string;
  ref: string;
  inputs: (Input & { typed?: string })[];
  /** Why the workflow cannot be read there. */
  problem?: string;
  /** The form was sent with another ref's inputs, and started nothing. */
  wasHeld?: boolean;
};

type DispatchProps = { workflow: WorkflowSummary; defaultBranch: string; chosen?: ChosenRef };

export function DispatchForm({ workflow: { path, inputs }, defaultBranch, chosen }: DispatchProps): VNode {
  const isChosen = chosen?.workflow === path;
  const shown: ChosenRef = isChosen ? chosen : { workflow: path, ref: defaultBranch, inputs };
  return (
    <details id={isChosen ? "chosen-ref" : undefined} open={isChosen}>
      <summary>Run this workflow</summary>
      <Form name="dispatch" values={{ workflow: path }} class="fields">
        {shown.wasHeld && <p class="notice">Nothing has started, because {shown.ref} has other inputs. Check these.</p>}
        <Field label="Branch or tag" name="ref" value={shown.ref} suggests="refs" required />
        <div class="dispatch-inputs">
          <input type="hidden" name="shown_ref" value={shown.ref} />
          {shown.problem && <p class="field-error">{shown.problem}</p>}
          {shown.inputs.map((input) => (
            <InputField key={input.name} input={input} value={input.typed} />
          ))}
        </div>
        <div class="actions">
          <button type="submit" class="primary">
            Start the run
          </button>
          <button type="submit" class="without-script" name="only_show" value="true" formNoValidate>
            Show its inputs there
          </button>
        </div>
      </Form>
    </details>
  );
}

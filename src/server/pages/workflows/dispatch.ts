// The form that starts a workflow. Its inputs are those of the workflow's file on the chosen branch or tag.
import type { ChosenRef } from "../../../../views/workflows/dispatch-form.tsx";
import { Refusal } from "../../../common/refusal.ts";
import { queryDispatchInputs } from "../../../operations/workflows/dispatch-inputs.ts";
import { dispatchWorkflow } from "../../../operations/workflows/workflows.ts";
import { redirect } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import type { FormHandler } from "../forms.ts";

const TYPED_PREFIX = "inputs.";

/** The workflow and ref that a refused form or the address names. */
export async function chosenRef(context: RepositoryPageContext): Promise<ChosenRef | undefined> {
  const { sent, query, can } = context;
  const { workflow, ref } = sent?._form === "dispatch" ? { workflow: sent.workflow, ref: sent.shown_ref } : query;
  if (typeof workflow !== "string" || typeof ref !== "string" || !can("workflow:dispatch")) return undefined;
  const chosen = await inputsAt(context, workflow, ref);
  const inputs = chosen.inputs.map((input) => ({ ...input, typed: query[TYPED_PREFIX + input.name] }));
  return { ...chosen, inputs, wasHeld: "held" in query && !sent };
}

async function inputsAt({ call }: RepositoryPageContext, workflow: string, ref: string): Promise<ChosenRef> {
  try {
    return { workflow, ref, inputs: await call(queryDispatchInputs, { workflow, ref }) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { workflow, ref, inputs: [], problem: error.message };
  }
}

/** A run starts only with inputs that its sender has seen. Otherwise the form comes back with the right ones. */
export const dispatch: FormHandler<RepositoryPageContext> = async (context, fields) => {
  const { header, call, forward } = context;
  const workflow = String(fields.workflow);
  const ref = String(fields.ref ?? "").trim();
  const { shown_ref: shownRef = ref, only_show: onlyShows } = fields;
  if (onlyShows || shownRef !== ref) {
    const wanted = await call(queryDispatchInputs, { workflow, ref });
    const { inputs: shown } = await inputsAt(context, workflow, String(shownRef));
    if (onlyShows || !Bun.deepEquals(shown, wanted)) {
      const query = new URLSearchParams({ workflow, ref, ...(!onlyShows && { held: "" }) });
      for (const [name, value] of Object.entries(fields.inputs ?? {})) {
        const input = shown.find((each) => each.name === name);
        const drawn = input?.type === "boolean" ? String(input.default === "true") : input?.default;
        if (value !== drawn) query.set(TYPED_PREFIX + name, String(value));
      }
      return redirect(`${header.path}/workflows?${query}#chosen-ref`);
    }
  }
  const { run } = await forward(dispatchWorkflow, fields);
  return `${header.path}/run/${run.number}`;
};

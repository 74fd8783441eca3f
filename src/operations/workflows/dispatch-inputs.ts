import * as v from "valibot";
import * as manual from "../../engine/dispatch/manual.ts";
import { listEnvironments } from "../../engine/records/environments.ts";
import { toText } from "../../workflow/expressions/values.ts";
import type { InputDeclaration } from "../../workflow/schema/triggers.ts";
import { Name } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";
import type { InputField } from "../runs/shapes.ts";

export function describeInputs(declared: Record<string, InputDeclaration>, environments: string[]): InputField[] {
  return Object.entries(declared).map(([name, input]) => ({
    name,
    type: input.type,
    description: input.description ?? "",
    required: input.required ?? false,
    default: toText(input.default),
    options: input.options ?? (input.type === "environment" ? environments : []),
  }));
}

export const queryDispatchInputs = repositoryQuery({
  ability: "workflow:dispatch",
  input: v.object({ workflow: Name, ref: Name }),
  read: async ({ app, repository }, { workflow, ref }) => {
    const { inputs } = await manual.findDispatchable(app, await manual.originAt(app, repository, ref), workflow);
    return describeInputs(
      inputs,
      listEnvironments(app.db, repository.id).map(({ name }) => name),
    );
  },
});

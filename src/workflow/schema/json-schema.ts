// For editors. It comes from the shapes that the parser uses, so it knows the same keys. It checks only their types.
import { writtenFormOf } from "./shapes.ts";
import { Workflow } from "./workflow.ts";

export function workflowJsonSchema(): object {
  return { $schema: "http://json-schema.org/draft-07/schema#", title: "reviewos workflow", ...writtenFormOf(Workflow) };
}

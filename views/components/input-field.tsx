import type { VNode } from "preact";
import type { InputField as Input } from "../../src/operations/runs/shapes.ts";
import { Checkbox, Field, Select, TextArea } from "./form.tsx";

/** The control for one input of a dispatch, or one field of a gate. */
export function InputField({ input, value = input.default }: { input: Input; value?: string }): VNode {
  const common = { label: input.name, name: `inputs.${input.name}`, hint: input.description };
  if (input.type === "boolean") return <Checkbox {...common} checked={value === "true"} />;
  const filled = { ...common, value, required: input.required };
  if (input.options.length > 0) {
    // A browser sends the first option unless another is chosen, and that one may be "production".
    const hasOwn = input.options.includes(value) || input.options.includes("");
    return <Select {...filled} options={[...(hasOwn ? [] : [{ value: "", label: "Choose…" }]), ...input.options]} />;
  }
  // A field of one line would drop the line breaks.
  if (input.default.includes("\n")) return <TextArea {...filled} />;
  return <Field {...filled} type={input.type === "number" ? "number" : "text"} />;
}

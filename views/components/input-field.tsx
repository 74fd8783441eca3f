import type { VNode } from "preact";
import type { InputField as Input } from "../../src/operations/runs/shapes.ts";
import { Checkbox, Field, Select } from "./form.tsx";

/** The control for one input of a dispatch, or one field of a gate. */
export function InputField({ input }: { input: Input }): VNode {
  const common = { label: input.name, name: `inputs.${input.name}`, hint: input.description };
  if (input.type === "boolean") return <Checkbox {...common} checked={input.default === "true"} />;
  if (input.options.length > 0) {
    // A browser sends the first option unless another is chosen, and that one may be "production".
    const blank = input.default || input.options.includes("") ? [] : [{ value: "", label: "Choose…" }];
    return (
      <Select {...common} value={input.default} options={[...blank, ...input.options]} required={input.required} />
    );
  }
  return (
    <Field
      {...common}
      type={input.type === "number" ? "number" : "text"}
      value={input.default}
      required={input.required}
    />
  );
}

// Every form on the fleet's pages names the operation that it asks for.

import type { ComponentChildren, VNode } from "preact";
import { Code } from "../components/blocks.tsx";
import { ActionButton, type ButtonProps, Field, Form } from "../components/form.tsx";

type Change = { operation: string; values?: Record<string, string | number>; children: ComponentChildren };

export function ChangeButton({ operation, values, ...button }: Change & ButtonProps): VNode {
  return <ActionButton name="change" values={{ operation, ...values }} {...button} />;
}

/** One field and a button. */
export function ChangeForm({
  operation,
  values,
  field,
  label,
  children,
}: Change & { field: string; label: string }): VNode {
  return (
    <Form name="change" values={{ operation, ...values }} class="filters padded">
      <Field label={label} name={field} autocomplete="off" required />
      <button type="submit">{children}</button>
    </Form>
  );
}

export function JoinLine({ url, token, hint }: { url: string; token: string; hint?: string }): VNode {
  const steps = [
    `curl -fsSo reviewos "${url}/api/runner/download?target=$(uname -s)-$(uname -m)"`,
    "chmod +x reviewos",
    `echo ${token} | ./reviewos runner --url ${url} --token -`,
  ];
  return (
    <div class="notice success">
      Run this on a machine that has git and bash. The token is not shown again. {hint}
      <Code>{steps.join(" && ")}</Code>
    </div>
  );
}

// Every form on the fleet's pages names the operation that it asks for.

import type { ComponentChildren, VNode } from "preact";
import { Credential } from "../components/blocks.tsx";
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
      <Field label={label} name={field} autocomplete="off" suggests={field === "user" ? "users" : undefined} required />
      <button type="submit">{children}</button>
    </Form>
  );
}

/** `hasBinary` says whether the server has a program to hand out. */
export type Server = { url: string; hasBinary: boolean };

export function JoinLine({
  server: { url, hasBinary },
  token,
  hint,
}: {
  server: Server;
  token: string;
  hint?: string;
}): VNode {
  const start = (program: string): string => `echo ${token} | ${program} runner --url ${url} --token -`;
  const download = `curl -fsSo reviewos "${url}/api/runner/download?target=$(uname -s)-$(uname -m)"`;
  const steps = hasBinary ? [download, "chmod +x reviewos", start("./reviewos")] : [start("src/launch.sh")];
  const where = hasBinary ? "on a machine that has git and bash" : "in a clone of reviewos, after npm ci";
  return (
    <div class="notice success">
      Run this {where}. The token is not shown again. {hint}
      <Credential>{steps.join(" && ")}</Credential>
    </div>
  );
}

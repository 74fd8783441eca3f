import type { VNode } from "preact";
import { Card } from "../components/blocks.tsx";

/** Inputs, outputs or metadata. Each is shown whole, since somebody may approve on the strength of it. */
export function Values({ title, values }: { title: string; values: Record<string, string> }): VNode | null {
  if (Object.keys(values).length === 0) return null;
  return (
    <Card title={title}>
      <dl class="pairs values">
        {Object.entries(values).map(([name, value]) => [
          <dt key={name}>
            <code>{name}</code>
          </dt>,
          <dd key={`${name}=`}>{value === "" ? <span class="muted">empty</span> : value}</dd>,
        ])}
      </dl>
    </Card>
  );
}

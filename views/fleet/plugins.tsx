import type { VNode } from "preact";
import type { PoolSummary } from "../../src/operations/fleet/shapes.ts";
import { Card } from "../components/blocks.tsx";
import { ChangeButton, ChangeForm } from "./change.tsx";

export function Plugins({ plugins, plugin_policy: policy }: Pick<PoolSummary, "plugins" | "plugin_policy">): VNode {
  return (
    <Card title="Plugins on every job">
      <ul class="rows">
        {plugins.map(({ plugin, sha }) => (
          <li key={plugin}>
            <span class="grow">
              {plugin} <span class="muted">{sha?.slice(0, 12) ?? "built in"}</span>
            </span>
            <ChangeButton
              operation="detach-plugin"
              confirm={`Detach ${plugin}? The pool's jobs then run without it.`}
              values={{ plugin }}
              tone="danger"
            >
              Detach
            </ChangeButton>
          </li>
        ))}
        <li>
          <span class="grow muted">Capabilities that the pool grants</span>
          <span>{policy.capabilities.join(", ") || "none"}</span>
        </li>
      </ul>
      <ChangeForm
        operation="attach-plugin"
        field="plugin"
        label="A plugin that needs no parameters, such as test-reports"
      >
        Attach the plugin
      </ChangeForm>
    </Card>
  );
}

import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import { Overrides } from "../secrets/overrides.tsx";
import type { ShownJob } from "./shown.ts";

/** A job's `env` and `defaults`, each with the level at which it was written. */
export function JobSettings({ job: { env, defaults } }: { job: ShownJob["job"] }): VNode | null {
  const all = [...env, ...defaults.map((setting) => ({ ...setting, name: `defaults.run.${setting.name}` }))];
  if (all.length === 0) return null;
  return (
    <details class="card facts">
      <summary>
        <strong>Env and defaults</strong> <span class="muted">{count(all.length, "value")}, as written</span>
      </summary>
      <ul class="rows">
        {all.map(({ name, value, level, overrides }) => (
          <li key={name}>
            <code>{name}</code>
            <div class="grow">
              <div class="clip">{value}</div>
              <Overrides overrides={overrides} />
            </div>
            <span class="badge">{level}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}

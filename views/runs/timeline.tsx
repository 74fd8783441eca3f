// Why the run took as long as it did.
import type { VNode } from "preact";
import { duration } from "../../src/common/time.ts";
import { Graph } from "./graph.tsx";
import { type ShownGraph, type ShownRun, useJobAddress } from "./shown.ts";

type Timing = ShownGraph["timings"][number];
type Props = { run: ShownRun; graph: ShownGraph };

const THINNEST_BAR = 0.3;

export function Overview({ run, graph, isOpen }: Props & { isOpen: boolean }): VNode {
  const timingOf = new Map(graph.timings.map((timing) => [timing.job, timing]));
  const critical = graph.critical_path.flatMap((id) => timingOf.get(id) ?? []);
  const total = (part: "waited_ms" | "ran_ms"): string => duration(critical.reduce((sum, each) => sum + each[part], 0));
  const names = graph.critical_path.map((id) => run.jobs.find((job) => job.id === id)?.name);
  return (
    <details class="card facts overview" id="overview" open={isOpen}>
      <summary>
        <strong>Graph and timeline</strong>{" "}
        {critical.length > 0 && (
          <span class="muted">
            The critical path is {names.join(" → ")}: {total("ran_ms")} running and {total("waited_ms")} waiting
          </span>
        )}
      </summary>
      {graph.nodes.length > 1 && <Graph run={run} graph={graph} />}
      {graph.timings.length > 0 && <Timeline run={run} graph={graph} timingOf={timingOf} />}
    </details>
  );
}

function Timeline({ run, graph, timingOf }: Props & { timingOf: Map<number, Timing> }): VNode {
  const addressOf = useJobAddress();
  const start = Math.min(...graph.timings.map(({ ready_at }) => Date.parse(ready_at)));
  const end = Math.max(...graph.timings.map((each) => Date.parse(each.ready_at) + each.waited_ms + each.ran_ms));
  const share = (length: number, least = 0): string =>
    `${Math.max((100 * length) / (end - start || 1), least).toFixed(2)}%`;
  return (
    <div class="run-timeline">
      <table>
        <thead>
          <tr>
            <th>Job</th>
            <th>
              <span class="key waited" /> waiting <span class="key ran" /> running <span class="key critical" />{" "}
              critical path
            </th>
            <th>Waited</th>
            <th>Ran</th>
          </tr>
        </thead>
        <tbody>
          {run.jobs.map(({ id, name, state }) => {
            const timing = timingOf.get(id);
            if (!timing) return null;
            const ready = Date.parse(timing.ready_at) - start;
            const isCritical = graph.critical_path.includes(id);
            return (
              <tr key={id} class={isCritical ? "critical" : undefined}>
                <th scope="row">
                  <a href={addressOf(id)}>{name}</a>
                  {isCritical && <span class="unseen"> (on the critical path)</span>}
                </th>
                <td>
                  <svg aria-hidden="true">
                    <rect class="waited" x={share(ready)} width={share(timing.waited_ms)} y="4" height="4" />
                    <rect
                      class={`ran is-${state}`}
                      x={share(ready + timing.waited_ms)}
                      width={share(timing.ran_ms, THINNEST_BAR)}
                      height="12"
                      rx="2"
                    />
                  </svg>
                </td>
                <td>{duration(timing.waited_ms)}</td>
                <td>{duration(timing.ran_ms)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

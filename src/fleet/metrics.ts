// Every series is there at zero, so that a missing one never reads as "no work".
import type { Metric } from "../common/prometheus.ts";
import { SECOND } from "../common/time.ts";
import { LIFECYCLES } from "./lifecycle.ts";
import type { Load } from "./load.ts";
import { UNASSIGNED } from "./queues.ts";

type Sample = [value: number, labels?: Record<string, string>];
type Gauge = { name: string; help: string; read: (load: Load) => Sample[] };

const GAUGES: Gauge[] = [
  { name: "jobs_waiting", help: "Jobs that are ready and have no runner.", read: ({ waiting }) => [[waiting]] },
  { name: "jobs_running", help: "Jobs that the queue's runners hold.", read: ({ running }) => [[running]] },
  {
    name: "jobs_oldest_waiting_seconds",
    help: "The longest wait of a job that is still waiting.",
    read: ({ oldestWait }) => [[oldestWait / SECOND]],
  },
  { name: "queue_paused", help: "1 while the queue is paused.", read: ({ queue }) => [[queue?.pausedReason ? 1 : 0]] },
  {
    name: "runners",
    help: "Runners in each state.",
    read: ({ runners }) => {
      const byLifecycle = Map.groupBy(runners, ({ lifecycle }) => lifecycle);
      return LIFECYCLES.map((lifecycle) => [byLifecycle.get(lifecycle)?.length ?? 0, { lifecycle }]);
    },
  },
];

export function fleetMetrics(loads: Load[]): Metric[] {
  return GAUGES.map(({ name, help, read }) => {
    const samples = loads.flatMap((load) =>
      read(load).map(([value, more]) => ({ value, labels: labelsOf(load, more) })),
    );
    return { name: `ci_${name}`, type: "gauge", help, samples };
  });
}

function labelsOf({ queue }: Load, more?: Record<string, string>): Record<string, string> {
  return { ...(queue ? { queue: queue.queue, pool: queue.pool } : { queue: UNASSIGNED }), ...more };
}

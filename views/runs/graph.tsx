// The dependency graph: a column for each depth, and a box for each job of the file.
import type { VNode } from "preact";
import type { JobSummary } from "../../src/operations/runs/shapes.ts";
import { StateIcon } from "../components/state.tsx";
import { defaultJob, sharedName } from "./default-job.ts";
import { type ShownGraph, type ShownRun, useJobAddress } from "./shown.ts";

// In pixels: the size of a box, and the distance from one box to the next.
const WIDTH = 176;
const HEIGHT = 32;
const COLUMN = 216;
const ROW = 48;
const MARGIN = 2;
const LONGEST_LABEL = 20;

type Box = { id: string; needs: string[]; jobs: JobSummary[]; x: number; y: number; criticalPlace: number };

function layOut(run: ShownRun, { nodes, critical_path: path }: ShownGraph): Map<string, Box> {
  const order = new Map(run.jobs.map((job, index) => [job.id, index]));
  const placeOf = ({ jobs: [first = 0] }: ShownGraph["nodes"][number]): number => order.get(first) ?? 0;
  const needsOf = new Map(nodes.map(({ id, needs }) => [id, needs]));
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    return depths.getOrInsertComputed(id, () => 1 + Math.max(-1, ...(needsOf.get(id) ?? []).map(depthOf)));
  };

  const columns = Map.groupBy(
    nodes.toSorted((a, b) => placeOf(a) - placeOf(b)),
    ({ id }) => depthOf(id),
  );
  const boxes = [...columns].flatMap(([depth, column]) =>
    column.map(({ id, needs, jobs }, row) => ({
      id,
      needs,
      x: MARGIN + depth * COLUMN,
      y: MARGIN + row * ROW,
      jobs: jobs.flatMap((job) => run.jobs[order.get(job) ?? -1] ?? []),
      criticalPlace: path.findIndex((job) => jobs.includes(job)),
    })),
  );
  return new Map(boxes.map((box) => [box.id, box]));
}

export function Graph({ run, graph }: { run: ShownRun; graph: ShownGraph }): VNode {
  const byId = layOut(run, graph);
  const boxes = [...byId.values()];
  const edges = boxes.flatMap((to) => to.needs.flatMap((id) => byId.get(id) ?? []).map((from) => ({ from, to })));
  const width = Math.max(...boxes.map(({ x }) => x)) + WIDTH + MARGIN;
  const height = Math.max(...boxes.map(({ y }) => y)) + ROW;
  return (
    <nav class="graph" aria-label="What each job needs">
      <svg width={width} height={height} aria-label="The dependency graph">
        {edges.map(({ from, to }) => (
          <Edge key={`${from.id} ${to.id}`} from={from} to={to} />
        ))}
        {boxes.map((box) => (
          <JobBox key={box.id} box={box} needs={box.needs.map((id) => sharedName(byId.get(id)?.jobs ?? []))} />
        ))}
      </svg>
    </nav>
  );
}

function Edge({ from, to }: { from: Box; to: Box }): VNode {
  const start = { x: from.x + WIDTH, y: from.y + HEIGHT / 2 };
  const end = { x: to.x, y: to.y + HEIGHT / 2 };
  // One that skips a column runs between the rows, or it would seem to end at the box in its way.
  const gutter = from.y + (HEIGHT + ROW) / 2;
  const detour = [
    { x: from.x + COLUMN, y: gutter },
    { x: to.x - COLUMN + WIDTH, y: gutter },
  ];
  const points = [start, ...(to.x - from.x > COLUMN ? detour : []), end];
  const curves = points.slice(1).map(({ x, y }, index) => {
    const previous = points[index] ?? start;
    const middle = (previous.x + x) / 2;
    return `C${middle} ${previous.y} ${middle} ${y} ${x} ${y}`;
  });
  const isCritical = from.criticalPlace >= 0 && to.criticalPlace === from.criticalPlace + 1;
  return <path class={isCritical ? "edge critical" : "edge"} d={`M${start.x} ${start.y}${curves.join("")}`} />;
}

function JobBox({ box: { jobs, x, y, criticalPlace }, needs }: { box: Box; needs: string[] }): VNode {
  const { id = 0, state = "skipped" } = defaultJob(jobs) ?? {};
  const name = sharedName(jobs);
  const legs = jobs.length > 1 ? ` ×${jobs.length}` : "";
  const room = LONGEST_LABEL - legs.length;
  return (
    <a href={useJobAddress()(id)} class={criticalPlace >= 0 ? "critical" : undefined}>
      <title>{`${name}${legs}: ${state}${needs.length > 0 ? `, after ${needs.join(", ")}` : ""}`}</title>
      <rect x={x} y={y} width={WIDTH} height={HEIGHT} rx="6" />
      <svg x={x + 9} y={y + 8} width="16" height="16" aria-hidden="true">
        <StateIcon state={state} />
      </svg>
      <text x={x + 32} y={y + 20.5}>
        {(name.length > room ? `…${name.slice(1 - room)}` : name) + legs}
      </text>
    </a>
  );
}

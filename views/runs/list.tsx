import type { VNode } from "preact";
import type { RunSummary } from "../../src/operations/runs/shapes.ts";
import { StateLabel } from "../components/state.tsx";
import { Elapsed, When } from "../components/time.tsx";
import { markup } from "../template.ts";
import { RunOrigin } from "./origin.tsx";

export function RunList({ runs, path }: { runs: RunSummary[]; path: string }): VNode {
  return <ol class="card rows">{runs.map((run) => runRow(run, path))}</ol>;
}

/** Every open list is drawn again whenever one of its runs changes, so a row is made of few nodes. */
function runRow(run: RunSummary, path: string): VNode {
  return markup`<li id="run-${run.number}">\
<span class="state-column">${StateLabel(run)}</span>\
<div class="grow"><a class="title clip" href="${path}/run/${run.number}">${run.title}</a>${RunOrigin({ run, path })}</div>\
<div class="timing wide-only">${<When time={run.created_at} />}${<Elapsed of={run} />}</div>\
</li>`;
}

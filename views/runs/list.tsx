import type { VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import { LruCache } from "../../src/common/lru-cache.ts";
import type { RunSummary } from "../../src/operations/runs/shapes.ts";
import { StateLabel } from "../components/state.tsx";
import { Elapsed, elapsedText, When, whenText } from "../components/time.tsx";
import { useViewer, type Viewer, ViewerContext } from "../viewer.ts";
import { RunOrigin } from "./origin.tsx";

/** Every open list is sent again whenever one of its runs changes, so the other rows are not drawn again. */
const drawnRows = new LruCache<string, string>(2000);

export function RunList({ runs, path }: { runs: RunSummary[]; path: string }): VNode {
  const viewer = useViewer();
  const rows = runs.map((run) => drawnRows.get(appearanceOf(run, viewer), () => draw(run, path, viewer)));
  return <ol class="card rows" dangerouslySetInnerHTML={{ __html: rows.join("") }} />;
}

/** Which run it is, and all of its row that can change. */
function appearanceOf(run: RunSummary, { now }: Viewer): string {
  return [run.url, run.created_at, run.state, whenText(run.created_at, now), elapsedText(run, now)].join();
}

function draw(run: RunSummary, path: string, viewer: Viewer): string {
  return renderToString(
    <ViewerContext.Provider value={viewer}>
      <RunRow run={run} path={path} />
    </ViewerContext.Provider>,
  );
}

function RunRow({ run, path }: { run: RunSummary; path: string }): VNode {
  return (
    <li id={`run-${run.number}`}>
      <span class="state-column">
        <StateLabel state={run.state} />
      </span>
      <div class="grow">
        <a class="title clip" href={`${path}/run/${run.number}`}>
          {run.title}
        </a>
        <RunOrigin run={run} />
      </div>
      <div class="timing wide-only">
        <When time={run.created_at} />
        <Elapsed of={run} />
      </div>
    </li>
  );
}

import type { VNode } from "preact";
import { isFinished } from "../../src/protocol/states.ts";
import { ASSETS } from "../assets.ts";
import { Code } from "../components/blocks.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { type RepositoryHeader, useViewer } from "../viewer.ts";
import type { ShownJob, ShownRun } from "./shown.ts";

type ShellProps = { header: RepositoryHeader; run: ShownRun; job: ShownJob["job"]; obstacle?: string };

export function ShellPage({ header, run, job, obstacle }: ShellProps): VNode {
  const command = `reviewos ci shell ${run.number} --job ${job.id} --repo ${header.owner}/${header.name}`;
  return (
    <RepositoryLayout header={header} tab="Runs" title={`Shell in ${job.name} #${run.number}`} width="full">
      <div class="stack">
        <header class="heading">
          <h1 class="grow">Shell in {job.name}</h1>
          <a class="button" href={`${header.path}/run/${run.number}?job=${job.id}`}>
            Back to run {run.number}
          </a>
        </header>
        {obstacle ? <p class="notice">{obstacle}</p> : <Terminal job={job} />}
        {!obstacle && <p class="muted">The same from your own terminal:</p>}
        {!obstacle && <Code>{command}</Code>}
      </div>
    </RepositoryLayout>
  );
}

/** It opens at a press of the button, so that following a link never marks a job. */
function Terminal({ job }: { job: ShownJob["job"] }): VNode {
  const viewer = useViewer();
  viewer.showsTerminal = true;
  const isGoingWell = !isFinished(job.state) && !job.holds;
  return (
    <section class="stack needs-script" id="shell" data-job={job.id} data-csrf={viewer.csrf}>
      <link rel="stylesheet" href={ASSETS.terminalStyles.path} />
      <script type="module" src={ASSETS.terminalScript.path} />
      <div class="actions">
        <button type="button" class="primary" disabled>
          Open the shell
        </button>
        <output>
          {isGoingWell
            ? "This job is running. Once you have been inside, it does not count as passing."
            : "It starts in the folder and environment of the step that failed."}
        </output>
      </div>
      <div class="terminal-screen" hidden>
        <div />
      </div>
    </section>
  );
}

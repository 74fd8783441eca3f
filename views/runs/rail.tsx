// The list of jobs. Groups and large matrices fold, and stay open only if they hold something to look at.
import type { VNode } from "preact";
import type { JobSummary } from "../../src/operations/runs/shapes.ts";
import { useAddress } from "../components/blocks.tsx";
import { StateIcon } from "../components/state.tsx";
import { Elapsed } from "../components/time.tsx";
import { defaultJob, sharedName } from "./default-job.ts";
import { NO_PART, type ShownGraph, type ShownRun, useJobAddress } from "./shown.ts";

const LARGEST_UNFOLDED_MATRIX = 6;
const LONGEST_OPEN_RAIL = 25;

/** `selected` is a job's name, or nothing for the summary. */
export function JobRail({ run, graph, selected }: { run: ShownRun; graph: ShownGraph; selected?: string }): VNode {
  const large = graph.nodes.filter(({ jobs }) => jobs.length > LARGEST_UNFOLDED_MATRIX);
  const matrixOf = new Map(large.flatMap((node) => node.jobs.map((id) => [id, node])));
  const sections = Map.groupBy(run.jobs, (job) => job.group ?? matrixOf.get(job.id) ?? job);
  return (
    <nav class="job-rail" aria-label="Jobs">
      <a class="overall" href={useAddress()({ ...NO_PART, view: "summary" })} aria-current={selected === undefined}>
        <svg class="state-icon" viewBox="0 0 16 16" aria-hidden="true">
          <path d="M2.5 4h11M2.5 8h11M2.5 12h7" />
        </svg>
        Summary
      </a>
      {[...sections].map(([section, jobs]) => {
        const links = jobs.map((job) => <JobLink key={job.id} job={job} isSelected={job.name === selected} />);
        if (section === jobs[0]) return links;
        const needsLook = jobs.some(({ name, state }) => name === selected || state === "failed" || state === "paused");
        return (
          <details key={jobs[0]?.id} open={needsLook || run.jobs.length <= LONGEST_OPEN_RAIL}>
            <Heading title={typeof section === "string" ? section : sharedName(jobs)} jobs={jobs} />
            {links}
          </details>
        );
      })}
    </nav>
  );
}

function Heading({ title, jobs }: { title: string; jobs: JobSummary[] }): VNode {
  const state = defaultJob(jobs)?.state ?? "skipped";
  const alike = jobs.filter((job) => job.state === state).length;
  return (
    <summary>
      <StateIcon state={state} />
      <span class="grow">{title}</span>
      <span class="elapsed">{alike === jobs.length ? `${alike} ${state}` : `${alike} of ${jobs.length} ${state}`}</span>
    </summary>
  );
}

function JobLink({ job, isSelected }: { job: JobSummary; isSelected: boolean }): VNode {
  return (
    <a href={useJobAddress()(job.id)} aria-current={isSelected} data-key={job.id}>
      <StateIcon state={job.state} />
      <span class="grow">{job.name}</span>
      {job.attempt > 1 && <span class="badge">attempt {job.attempt}</span>}
      {job.started_at && !job.reused_from ? (
        <Elapsed of={job} />
      ) : (
        <span class="elapsed">{job.reused_from ? "reused" : job.state}</span>
      )}
    </a>
  );
}

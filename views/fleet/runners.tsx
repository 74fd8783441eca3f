import type { VNode } from "preact";
import { duration } from "../../src/common/time.ts";
import type { Lifecycle } from "../../src/fleet/lifecycle.ts";
import type { RunnerSummary } from "../../src/operations/fleet/shapes.ts";
import { type State, StateIcon } from "../components/state.tsx";
import { useViewer } from "../viewer.ts";
import { ChangeButton } from "./change.tsx";

const LOOKS: Record<Lifecycle, State> = {
  "never-seen": "blocked",
  idle: "succeeded",
  running: "running",
  stopping: "paused",
  stopped: "skipped",
  lost: "failed",
  disabled: "cancelled",
};

export function RunnerRows({ runners }: { runners: RunnerSummary[] }): VNode {
  return (
    <ul class="rows">
      {runners.map((runner) => (
        <RunnerRow key={runner.name} {...runner} />
      ))}
    </ul>
  );
}

function RunnerRow(runner: RunnerSummary): VNode {
  const { name, pool, queue, labels, tags, lifecycle, since, jobs } = runner;
  const selectors = [...Object.entries(tags).map((pair) => pair.join("=")), ...labels].join(", ");
  return (
    <li class="wraps" id={`runner-${name}`}>
      <div class="state-column">
        <span class={`state ${LOOKS[lifecycle]}`}>
          <span aria-hidden="true">
            <StateIcon state={LOOKS[lifecycle]} />
          </span>
          {lifecycle}
        </span>
        <div class="meta">for {duration(useViewer().now - Date.parse(since))}</div>
      </div>
      <div class="grow">
        <span class="title">{name}</span> <span class="badge">{pool ? `${pool}/${queue}` : "unassigned"}</span>
        {jobs.map(({ id, title, url }) => (
          <div key={id}>{url ? <a href={url}>{title}</a> : "A job in a repository that you cannot read"}</div>
        ))}
        <small class="clip" title={selectors}>
          {selectors}
        </small>
      </div>
      <RunnerActions {...runner} />
    </li>
  );
}

function RunnerActions({ name: runner, lifecycle, jobs, in_server: isInServer }: RunnerSummary): VNode {
  const restart = isInServer ? "It starts again only with the server." : "It has to be started again on its machine.";
  const isDisabled = lifecycle === "disabled";
  return (
    <div class="actions">
      {(lifecycle === "idle" || lifecycle === "running") && (
        <ChangeButton
          operation="stop-runner"
          values={{ runner }}
          confirm={`Stop ${runner} once its jobs are done? ${restart}`}
        >
          Stop
        </ChangeButton>
      )}
      <ChangeButton operation={isDisabled ? "enable-runner" : "disable-runner"} values={{ runner }}>
        {isDisabled ? "Enable" : "Disable"}
      </ChangeButton>
      {jobs.length > 0 && (
        <ChangeButton
          operation="stop-runner"
          values={{ runner, force: "true" }}
          confirm={`Stop ${runner} now? Its jobs are cut off, and start again on another runner.`}
          tone="danger"
        >
          Stop and requeue
        </ChangeButton>
      )}
      {jobs.length === 0 && !isInServer && (
        <ChangeButton
          operation="delete-runner"
          confirm={`Remove ${runner}? Its token stops working, so it has to be registered again.`}
          values={{ runner }}
          tone="danger"
        >
          Remove
        </ChangeButton>
      )}
    </div>
  );
}

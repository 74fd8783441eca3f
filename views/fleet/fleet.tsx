import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { showFleet } from "../../src/operations/fleet/all.ts";
import type { PoolSummary } from "../../src/operations/fleet/shapes.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Card } from "../components/blocks.tsx";
import { InstanceSettingsLayout } from "../components/settings-layout.tsx";
import { useViewer } from "../viewer.ts";
import { ChangeForm, JoinLine, type Server } from "./change.tsx";
import { RunnerRows } from "./runners.tsx";

type FleetProps = OutputOf<typeof showFleet> & { server: Server; token?: string };

export function FleetPage({ pools, runners, unassigned_jobs, server, token }: FleetProps): VNode {
  const isAdmin = useViewer().user?.isAdmin;
  const unassigned = unassigned_jobs > 0 && <small>{count(unassigned_jobs, "job")} waiting outside every queue</small>;
  return (
    <InstanceSettingsLayout section="Fleet" isLive={!token}>
      {token && <JoinLine server={server} token={token} />}
      <Card title="Runners" actions={unassigned}>
        <RunnerRows runners={runners} />
        {isAdmin && (
          <ChangeForm operation="create-runner" field="runner" label="A new runner for every repository">
            Create the runner
          </ChangeForm>
        )}
      </Card>
      <Card title="Pools">
        <ul class="rows">
          {pools.map((pool) => (
            <PoolRow key={pool.name} {...pool} />
          ))}
        </ul>
        {isAdmin && (
          <ChangeForm operation="create-pool" field="pool" label="A new pool, which machines join with a token">
            Create the pool
          </ChangeForm>
        )}
      </Card>
    </InstanceSettingsLayout>
  );
}

function PoolRow({ name, serves_all, repositories, queues }: PoolSummary): VNode {
  return (
    <li>
      <div class="grow">
        <a class="title" href={`/instance/fleet/${encodeURIComponent(name)}`}>
          {name}
        </a>
        <div class="meta">
          {queues.map((queue) => (
            <span key={queue.name}>
              {queue.name}: {queue.waiting} waiting, {queue.running} running{queue.paused && ", paused"}
            </span>
          ))}
        </div>
      </div>
      <span class="muted">
        {serves_all ? "every repository" : count(repositories.length, "repository", "repositories")}
      </span>
    </li>
  );
}

import type { VNode } from "preact";
import type { PoolSummary, QueueSummary, RunnerSummary } from "../../src/operations/fleet/shapes.ts";
import { Card } from "../components/blocks.tsx";
import { Field, Form } from "../components/form.tsx";
import { InstanceSettingsLayout } from "../components/settings-layout.tsx";
import { When } from "../components/time.tsx";
import { useViewer } from "../viewer.ts";
import { ChangeButton, ChangeForm, JoinLine, type Server } from "./change.tsx";
import { Plugins } from "./plugins.tsx";
import { RunnerRows } from "./runners.tsx";

type PoolProps = { pool: PoolSummary; runners: RunnerSummary[]; secrets: VNode; server: Server; token?: string };

export function PoolPage({ pool, runners, secrets, server, token }: PoolProps): VNode {
  const isAdmin = useViewer().user?.isAdmin;
  const hint = pool.queues.length > 1 ? "Add --queue NAME to choose a queue." : undefined;
  return (
    <InstanceSettingsLayout section="Fleet" isLive={!token}>
      <div class="heading">
        <h2>Pool: {pool.name}</h2>
        {isAdmin && !pool.serves_all && (
          <details class="popover from-right">
            <summary class="button">Open to all</summary>
            <Form name="change" values={{ operation: "serve-all" }} class="card fields">
              <p>Every repository's jobs will run on this pool's machines, with the pool's secrets.</p>
              <button type="submit">Serve every repository</button>
            </Form>
          </details>
        )}
        {isAdmin && pool.queues.length === 0 && (
          <ChangeButton
            operation="delete-pool"
            confirm={`Delete this pool? Its secrets, plugins and maintainers go too.`}
            tone="danger"
          >
            Delete the pool
          </ChangeButton>
        )}
      </div>
      {token && <JoinLine server={server} token={token} hint={hint} />}
      {pool.serves_all && (
        <p class="notice">It lists no repository, so its runners are given the code and secrets of every one.</p>
      )}
      {runners.length > 0 && (
        <Card title="Runners">
          <RunnerRows runners={runners} />
        </Card>
      )}
      <Card title="Queues">
        <ul class="rows">
          {pool.queues.map((queue) => (
            <QueueRow key={queue.name} {...queue} hasRunners={runners.some((each) => each.queue === queue.name)} />
          ))}
        </ul>
        <ChangeForm operation="create-queue" field="queue" label="A new queue">
          Create the queue
        </ChangeForm>
      </Card>
      <Tokens tokens={pool.tokens} />
      <Names title="Repositories" kind="repository" field="repository" label="owner/name" names={pool.repositories} />
      {secrets}
      <Plugins plugins={pool.plugins} plugin_policy={pool.plugin_policy} />
      {isAdmin && <Names title="Maintainers" kind="maintainer" field="user" label="User" names={pool.maintainers} />}
    </InstanceSettingsLayout>
  );
}

function QueueRow({
  name: queue,
  paused,
  waiting,
  running,
  hasRunners,
}: QueueSummary & { hasRunners: boolean }): VNode {
  return (
    <li class="wraps">
      <div class="grow">
        <span class="title">{queue}</span> {paused && <span class="badge warning">paused</span>}
        <div class="meta">
          <span>{waiting} waiting</span>
          <span>{running} running</span>
          {paused && <span>{paused}</span>}
        </div>
      </div>
      <div class="actions">
        {paused ? (
          <ChangeButton operation="resume-queue" values={{ queue }}>
            Resume
          </ChangeButton>
        ) : (
          <details class="popover from-right">
            <summary class="button">Pause</summary>
            <Form name="change" values={{ operation: "pause-queue", queue }} class="card fields">
              <Field label="Why" name="reason" hint="Waiting jobs show this." required />
              <button type="submit">Pause the queue</button>
            </Form>
          </details>
        )}
        {!hasRunners && (
          <ChangeButton
            operation="delete-queue"
            confirm={`Delete the queue ${queue}? Its registration tokens go too.`}
            values={{ queue }}
            tone="danger"
          >
            Delete
          </ChangeButton>
        )}
      </div>
    </li>
  );
}

function Tokens({ tokens }: Pick<PoolSummary, "tokens">): VNode {
  return (
    <Card title="Registration tokens">
      <ul class="rows">
        {tokens.map(({ id, name, first_used_at, last_used_at, revoked_at }) => (
          <li key={id}>
            <div class="grow">
              <span class="title">{name}</span>
              <div class="meta">
                <span>first used: {first_used_at ? <When time={first_used_at} /> : "never"}</span>
                <span>last used: {last_used_at ? <When time={last_used_at} /> : "never"}</span>
              </div>
            </div>
            {revoked_at ? (
              <span class="badge disabled">revoked</span>
            ) : (
              <ChangeButton
                operation="revoke-token"
                confirm={`Revoke this token? No more runners can register with it.`}
                values={{ token_id: id }}
                tone="danger"
              >
                Revoke
              </ChangeButton>
            )}
          </li>
        ))}
      </ul>
      <ChangeForm operation="create-token" field="name" label="What a new token is for">
        Create the token
      </ChangeForm>
    </Card>
  );
}

type NamesProps = { title: string; kind: string; field: string; label: string; names: string[] };

function Names({ title, kind, field, label, names }: NamesProps): VNode {
  // With no repository, a pool would serve them all.
  const isLast = kind === "repository" && names.length === 1;
  return (
    <Card title={title}>
      <ul class="rows">
        {names.map((name) => (
          <li key={name}>
            <span class="grow">{name}</span>
            {!isLast && (
              <ChangeButton
                operation={`remove-${kind}`}
                confirm={`Remove ${name} from this pool?`}
                values={{ [field]: name }}
                tone="danger"
              >
                Remove
              </ChangeButton>
            )}
          </li>
        ))}
      </ul>
      <ChangeForm operation={`add-${kind}`} field={field} label={label}>
        Add the {kind}
      </ChangeForm>
    </Card>
  );
}

import type { VNode } from "preact";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { RemoteSummary } from "../../src/operations/repositories/mirror-shapes.ts";
import type { showMirror } from "../../src/operations/repositories/mirrors.ts";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Submit } from "../components/form.tsx";
import { When } from "../components/time.tsx";

export type Mirror = NonNullable<OutputOf<typeof showMirror>["mirror"]>;

function SignInFields({ remote, hint }: { remote?: RemoteSummary | null; hint: string }): VNode {
  const shown = remote?.has_password ? "Leave it blank to keep the one that is stored." : hint;
  return (
    <>
      <Field label="User name" name="username" value="git" autocomplete="off" hasNoDraft required />
      <Field label="Password or token" name="password" type="password" autocomplete="new-password" hint={shown} />
    </>
  );
}

export function SourceFields({ mirror }: { mirror?: Mirror }): VNode {
  return (
    <>
      <Field label="Source" name="url" type="url" value={mirror?.url} placeholder="https://" required />
      <SignInFields remote={mirror} hint="Only for a private source." />
      <Field
        label="Minutes between fetches"
        name="interval_minutes"
        type="number"
        value={`${mirror?.interval_minutes ?? 10}`}
        required
      />
    </>
  );
}

export function MirrorCard({ mirror, isArchived }: { mirror: Mirror; isArchived: boolean }): VNode {
  const actions = (
    <>
      {!isArchived && <ActionButton name="sync-mirror">Fetch now</ActionButton>}
      <ActionButton
        name="stop-mirror"
        confirm={`Stop mirroring? What has been fetched stays, and the address and its password are forgotten.`}
        tone="danger"
      >
        Stop mirroring
      </ActionButton>
    </>
  );
  return (
    <Card title="Mirror" actions={actions}>
      <Form name="mirror" saved={{ url: mirror.url, interval_minutes: mirror.interval_minutes }} class="fields">
        <p class="muted">Last fetched: {mirror.synced_at ? <When time={mirror.synced_at} /> : "never"}</p>
        {mirror.failure && <p class="notice danger">{mirror.failure}</p>}
        <SourceFields mirror={mirror} />
        <Submit>Save the source</Submit>
      </Form>
    </Card>
  );
}

export function PushMirrorCard({ mirror }: { mirror: RemoteSummary | null }): VNode {
  const question = "Stop pushing? The copy stays as it is, and the address and its password are forgotten.";
  const actions = mirror && (
    <>
      <ActionButton name="sync-push-mirror">Push now</ActionButton>
      <ActionButton name="remove-push-mirror" confirm={question} tone="danger">
        Stop pushing
      </ActionButton>
    </>
  );
  return (
    <Card title="Push mirror" actions={actions}>
      <Form name="push-mirror" saved={{ url: mirror?.url ?? "" }} class="fields">
        <p class="muted">
          Every branch and tag is pushed to another host as it moves, and whoever can read it there can read the code.{" "}
          {mirror && <>Last pushed: {mirror.synced_at ? <When time={mirror.synced_at} /> : "never"}</>}
        </p>
        {mirror?.failure && <p class="notice danger">{mirror.failure}</p>}
        <Field label="Push to" name="url" type="url" value={mirror?.url} placeholder="https://" required />
        <SignInFields remote={mirror} hint="One that may push there." />
        <Submit>Save the push mirror</Submit>
      </Form>
    </Card>
  );
}

// The buttons of the merge box.
import type { VNode } from "preact";
import { FoldedForm } from "../components/folded-form.tsx";
import { ActionButton, Form, Select, SubmitButton, TextArea } from "../components/form.tsx";
import type { PullView, ShownPull } from "../issues/discussion.ts";

const METHODS = { merge: "Merge commit", squash: "Squash", rebase: "Rebase" };
const DEEDS = { merge: "Merge", enqueue: "Add to the merge queue", "auto-merge": "Merge when ready" };

function WhatAndHow({ pull }: { pull: ShownPull }): VNode {
  return (
    <>
      <input type="hidden" name="sha" value={pull.head_sha} />
      <input type="hidden" name="base" value={pull.base} />
      <Select
        label="Method"
        name="method"
        options={pull.merge_methods.map((value) => ({ value, label: METHODS[value] }))}
      />
    </>
  );
}

function MessageField({ isOpen }: { isOpen?: boolean }): VNode {
  return (
    <details class="folded" open={isOpen}>
      <summary>Write the commit message</summary>
      <TextArea label="Message" name="message" hint="A rebase keeps each commit's own." />
    </details>
  );
}

export function MergeForm({ scene: { pull } }: { scene: PullView }): VNode {
  const direct = pull.uses_queue ? "enqueue" : "merge";
  const deed = pull.obstacles.length > 0 ? "auto-merge" : direct;
  return (
    <footer>
      <Form name={deed} class="merge-form">
        <WhatAndHow pull={pull} />
        <SubmitButton tone={deed === "auto-merge" ? undefined : "primary"}>{DEEDS[deed]}</SubmitButton>
        {!pull.uses_queue && <MessageField />}
      </Form>
    </footer>
  );
}

export function BypassForm({ scene: { pull } }: { scene: PullView }): VNode {
  return (
    <footer>
      <FoldedForm
        summary={`Bypass the rules of ${pull.base}`}
        name="bypass"
        values={{ bypass: "true" }}
        class="merge-form"
      >
        <WhatAndHow pull={pull} />
        <SubmitButton
          tone="danger"
          confirm={`Merge into ${pull.base} without meeting its rules? The conversation and the audit log will say so.`}
        >
          Bypass and merge
        </SubmitButton>
        <MessageField isOpen />
      </FoldedForm>
    </footer>
  );
}

export function AutoMergeNote({ scene: { pull, canSteer } }: { scene: PullView }): VNode {
  const deed = pull.uses_queue ? "joins the merge queue" : "merges";
  return (
    <footer class="merge-row">
      <p class="grow">
        <strong>Auto-merge is on.</strong> It {deed} ({pull.auto_merge?.method}) as {pull.auto_merge?.enabled_by}, once
        its requirements are met and nobody requests changes.
      </p>
      {canSteer && <ActionButton name="disable-auto-merge">Turn off auto-merge</ActionButton>}
    </footer>
  );
}

export function BranchStanding({ scene: { pull } }: { scene: PullView }): VNode {
  return (
    <>
      {pull.can_update_branch && (
        <div class="merge-row">
          <p class="grow muted">
            <code class="ref">{pull.base}</code> has commits that this branch lacks.
          </p>
          <Form name="update-branch" class="actions">
            <input type="hidden" name="sha" value={pull.head_sha} />
            <button type="submit">Update branch</button>
            <button type="submit" name="method" value="rebase">
              Rebase branch
            </button>
          </Form>
        </div>
      )}
      {pull.has_deleted_fork && (
        <p class="merge-row muted">Its fork has been deleted or detached, so it will get no more commits.</p>
      )}
      {pull.can_allow_updates && <UpdateLeave pull={pull} />}
    </>
  );
}

function UpdateLeave({ pull: { updates_allowed: isAllowed } }: { pull: ShownPull }): VNode {
  const question = "Let maintainers update this branch? What they bring into it runs with your fork's secrets.";
  return (
    <div class="merge-row">
      <p class="grow muted">Maintainers {isAllowed ? "can" : "cannot"} update this branch of your fork.</p>
      <ActionButton
        name="allow-updates"
        values={{ allow: String(!isAllowed) }}
        confirm={isAllowed ? undefined : question}
      >
        {isAllowed ? "Stop allowing updates" : "Allow updates"}
      </ActionButton>
    </div>
  );
}

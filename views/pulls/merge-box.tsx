// Whether a pull request can land, why not, and the button that lands it.

import type { ComponentChildren, VNode } from "preact";
import { count } from "../../src/common/words.ts";
import { checksFor } from "../../src/forge/required-checks.ts";
import { ActionButton } from "../components/form.tsx";
import { type State, StateIcon } from "../components/state.tsx";
import { type PullView, pullPath, type ReviewView } from "../issues/discussion.ts";
import { shortRef } from "../repositories/links.ts";
import { AnnotationLinks } from "./annotations.tsx";
import { CheckRows } from "./checks.tsx";
import { AutoMergeNote, BranchStanding, BypassForm, MergeForm } from "./merge-forms.tsx";
import { Stack } from "./stack.tsx";
import { ToolRemarkLinks } from "./tool-remarks.tsx";

export function MergeBox({ scene, unresolved }: { scene: ReviewView; unresolved: number }): VNode {
  const { pull, annotations } = scene;
  if (pull.state === "closed") return <Outcome scene={scene} />;
  const isQueued = pull.queue_entry?.state === "testing";
  return (
    <section class="card merge-box" id="merge" aria-label="Merging">
      {isQueued ? <Queued scene={scene} /> : <Readiness scene={scene} unresolved={unresolved} />}
      <CheckRows scene={scene} />
      {pull.stack.length > 0 && <Stack scene={scene} />}
      {!isQueued && <BranchStanding scene={scene} />}
      {annotations.length > 0 && <AnnotationLinks annotations={annotations} address={`${pullPath(scene)}/files`} />}
      <ToolRemarkLinks scene={scene} />
      {pull.draft && scene.canSteer && (
        <footer>
          <ActionButton name="propose" values={{ draft: "false" }} tone="primary">
            Mark it ready for review
          </ActionButton>
        </footer>
      )}
      {pull.auto_merge && <AutoMergeNote scene={scene} />}
      {scene.canMerge && !pull.draft && !isQueued && !pull.auto_merge && <MergeForm scene={scene} />}
      {pull.can_bypass && !isQueued && <BypassForm scene={scene} />}
    </section>
  );
}

function Headline({ state, title, children }: { state: State; title: string; children: ComponentChildren }): VNode {
  return (
    <div class={`headline ${state}`}>
      <span aria-hidden="true">
        <StateIcon state={state} />
      </span>
      <div class="grow">
        <h2>{title}</h2>
        {children}
      </div>
    </div>
  );
}

function Readiness({ scene: { pull, checks }, unresolved }: { scene: PullView; unresolved: number }): VNode {
  const { obstacles, queue_entry: entry } = pull;
  const objectors = pull.verdicts.filter(({ verdict }) => verdict === "changes_requested").map(({ author }) => author);
  // One that a push has since answered is only history.
  const ejection = entry?.state === "ejected" && entry.head_sha === pull.head_sha ? entry : undefined;
  const unsaid = (words: string): boolean => !obstacles.some((obstacle) => obstacle.includes(words));
  const cautions = [
    objectors.length > 0 && unsaid("has requested changes") && `${objectors.join(", ")} requested changes.`,
    unresolved > 0 && unsaid("to be resolved") && `${count(unresolved, "thread is", "threads are")} not resolved.`,
    ejection && `The merge queue last ejected it. ${ejection.reason}`,
  ].filter(Boolean);
  const failed = checks.checks.filter(({ state, tolerated }) => state === "failed" && !tolerated);
  const required = failed.filter((check) => pull.required_checks.some((name) => checksFor(name, [check]).length > 0));
  const failure = ejection?.failed_check_url ?? [...required, ...failed].find(({ url }) => url)?.url;
  const details = (
    <>
      {obstacles.length > 0 && (
        <ul class="obstacles">
          {obstacles.map((obstacle) => (
            <li key={obstacle}>{obstacle}</li>
          ))}
        </ul>
      )}
      {(cautions.length > 0 || failure) && (
        <p class="muted">
          {cautions.join(" ")} {failure && <a href={failure}>See the run that failed</a>}
        </p>
      )}
    </>
  );
  const isBroken = checks.state === "failed" || pull.conflicts.length > 0;
  if (obstacles.length > 0) {
    return (
      <Headline state={isBroken ? "failed" : "waiting"} title="It cannot be merged yet">
        {details}
      </Headline>
    );
  }
  // Nothing forbids the merge, but it earns the green only with checks that have passed and nothing said against it.
  const hasPassed = checks.state === "succeeded";
  const isReady = hasPassed && objectors.length === 0 && !ejection;
  const caveat = checks.state ? "Not every check has succeeded" : "No check has reported";
  return (
    <Headline state={isReady ? "succeeded" : "blocked"} title={isReady ? "Ready to merge" : "It can be merged"}>
      {!hasPassed && <p class="muted">{caveat}, but no rule stands in the way.</p>}
      {details}
    </Headline>
  );
}

function Queued({ scene: { header, pull, canSteer } }: { scene: PullView }): VNode {
  return (
    <Headline state="running" title="In the merge queue">
      <p class="muted">{pull.queue_entry?.reason}</p>
      <div class="actions">
        <a class="button" href={`${header.path}/queue`}>
          See the queue
        </a>
        {canSteer && <ActionButton name="dequeue">Remove from the queue</ActionButton>}
      </div>
    </Headline>
  );
}

function Outcome({ scene: { header, pull, canMerge } }: { scene: PullView }): VNode {
  const { merged_at, merge_sha, base, head } = pull;
  return (
    <section class="card merge-box" id="merge" aria-label="Merging">
      <Headline state={merged_at ? "succeeded" : "cancelled"} title={merged_at ? "Merged" : "Closed without merging"}>
        {merged_at && merge_sha && (
          <p class="muted">
            It landed on {base} as <a href={`${header.path}/commit/${merge_sha}`}>{shortRef(merge_sha)}</a>.
          </p>
        )}
        {canMerge && pull.has_spare_branch && (
          <ActionButton
            name="delete-branch"
            confirm={`Delete the branch ${head}? Its commits stay in this pull request.`}
          >
            Delete {head}
          </ActionButton>
        )}
        {canMerge && pull.has_deleted_branch && <ActionButton name="restore-branch">Restore {head}</ActionButton>}
      </Headline>
    </section>
  );
}

import type { ComponentChildren, VNode } from "preact";
import { count } from "../../src/common/words.ts";
import { Form } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { LineCounts } from "../diff/file.tsx";
import { levelOf } from "../findings/parts.tsx";
import { type PullView, pullPath } from "../issues/discussion.ts";
import { IssueHeading } from "../issues/issue.tsx";
import { ChecksMark } from "../repositories/commits.tsx";
import { useViewer } from "../viewer.ts";
import { LevelCounts } from "./annotations.tsx";

type PullLayoutProps = {
  scene: PullView;
  /** The end of the tab's path. */
  tab: "" | "/commits" | "/checks" | "/files";
  children: ComponentChildren;
};

export function PullLayout({ scene, tab, children }: PullLayoutProps): VNode {
  const { header, pull, checks, annotations, findings } = scene;
  const problems = [...annotations, ...findings.findings.map(({ severity }) => ({ level: levelOf(severity) }))];
  const tabs = [
    { path: "", label: "Conversation", total: pull.comments },
    { path: "/commits", label: "Commits", total: pull.commits },
    { path: "/checks", label: "Checks", total: checks.checks.length, mark: <ChecksMark state={checks.state} /> },
    { path: "/files", label: "Files", total: pull.changed_files, mark: <LevelCounts annotations={problems} /> },
  ];
  return (
    <RepositoryLayout
      header={header}
      tab="Pull requests"
      title={`${pull.title} #${pull.number}`}
      width={tab === "/files" ? "full" : "normal"}
      isLive={pull.state === "open"}
    >
      <IssueHeading issue={pull}>
        <span>
          {pull.merged_by ? `${pull.merged_by} merged` : `${pull.author} proposes`} {count(pull.commits, "commit")} from{" "}
          <code class="ref">{pull.head}</code> into <code class="ref">{pull.base}</code>
        </span>
        <LineCounts {...pull} />
      </IssueHeading>
      <nav class="tabs pull-tabs" aria-label="Pull request">
        {tabs.map(({ path, label, total, mark }) => (
          <a key={path} href={pullPath(scene) + path} aria-current={path === tab ? "page" : undefined}>
            {label} <span class="badge">{total.toLocaleString("en-GB")}</span>
            {mark}
          </a>
        ))}
      </nav>
      <Seen pull={pull} />
      <div class="held-runs">{scene.heldRuns.length > 0 && <HeldRuns scene={scene} />}</div>
      {children}
    </RepositoryLayout>
  );
}

/** The head and base that the page was opened with. Its forms go on sending these, whatever updates arrive. */
function Seen({ pull: { head_sha: sha, base } }: Pick<PullView, "pull">): VNode {
  return (
    <p class="notice seen" role="status" data-pinned={`${sha} ${base}`} data-seen={JSON.stringify({ sha, base })}>
      This has been pushed to, or its base changed, since you opened it.{" "}
      <a href={useViewer().address}>Load the new changes</a>
    </p>
  );
}

function HeldRuns({ scene: { heldRuns, canApproveRuns } }: { scene: PullView }): VNode {
  const names = heldRuns.map(({ workflow }) => workflow).join(", ");
  const trusted = heldRuns.filter((run) => run.trusted).map(({ workflow }) => workflow);
  return (
    <section class="card heading" aria-label="Runs that wait for approval">
      <div class="grow">
        <h2>
          {count(heldRuns.length, "run waits", "runs wait")} for approval: {names}
        </h2>
        <p class="muted">
          {canApproveRuns ? "Read the changes first." : "Somebody with write access has to approve."} A fork's code gets
          no secrets and a read-only token, on an isolated runner.
          {trusted.length > 0 && ` These run the base branch's code, with secrets: ${trusted.join(", ")}.`}
        </p>
      </div>
      {canApproveRuns && (
        <Form name="decide-runs" values={{ runs: heldRuns.map(({ number }) => number).join(",") }} class="actions">
          <button type="submit" name="decision" value="approve" class="primary">
            Approve and run
          </button>
          <button type="submit" name="decision" value="reject" class="danger">
            Refuse
          </button>
        </Form>
      )}
    </section>
  );
}

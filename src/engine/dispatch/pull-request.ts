// The events of a pull request. Which files define its runs, and how far those are trusted, is decided here.

import type { Sender } from "../../accounts/actor.ts";
import type { JsonObject } from "../../common/json.ts";
import { quote } from "../../common/words.ts";
import type { IssueFact } from "../../forge/issues/facts.ts";
import { isFromFork, type Pull, pullRef } from "../../forge/pulls/pulls.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { readCommit } from "../../git/commits.ts";
import { BRANCHES } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import { skipMarker } from "../../workflow/filters.ts";
import { markDeletedFork } from "../records/fork-origin.ts";
import { runSettingsOf } from "../records/run-settings.ts";
import { changedFiles } from "./changed-files.ts";
import { readWorkflowFiles, type WorkflowFile } from "./files.ts";
import { reportFilteredChecks } from "./filtered-checks.ts";
import { needsApproval } from "./fork-policy.ts";
import { type Offer, offerEvent } from "./offer.ts";

/** The activity that brings new code to test. */
const NEW_CODE = ["opened", "synchronize", "reopened"];

/** A fact, with the event, action and payload that GitHub would send for it. */
type Activity = {
  id: number;
  pull: Pull;
  sender: Sender;
  fact: IssueFact;
  event: string;
  action: string;
  payload: JsonObject;
};

function changesBase({ fact }: Activity): boolean {
  return fact.kind === "base_changed" || fact.kind === "base_rewound";
}

function bringsNewCode(activity: Activity): boolean {
  return NEW_CODE.includes(activity.action) || changesBase(activity);
}

export async function dispatchPullActivity(app: App, repository: Repository, activity: Activity): Promise<void> {
  const { pull, event } = activity;
  const base = { repository, ref: BRANCHES + pull.baseBranch, sha: (pull.mergedAt && pull.mergeSha) || pull.baseSha };
  const merged = {
    repository,
    ref: pull.mergedAt ? base.ref : pullRef(pull, "merge"),
    sha: pull.mergeSha ?? pull.headSha,
  };
  const baseFiles = await readWorkflowFiles(app, base);
  // Nothing that a fork wrote is ever read as a workflow.
  const files = isFromFork(pull) ? baseFiles : await readWorkflowFiles(app, merged);
  if (files.length + baseFiles.length === 0) return;

  const common = await commonOffer(app, repository, activity);
  const onMergeCommit: Offer = {
    ...common,
    event,
    ref: merged.ref,
    checkoutSha: merged.sha,
    isUntrusted: isFromFork(pull),
    veto: common.veto ?? (await whyNotTested(app, repository, activity)),
    reportsBrokenFiles: event === "pull_request" && bringsNewCode(activity),
  };
  await offerActivity(app, activity, onMergeCommit, files);
  if (event !== "pull_request") return;

  const onBase = { event: "pull_request_target", cause: `pull_request_target ${activity.id}` };
  await offerActivity(app, activity, { ...common, ...onBase, ref: base.ref, checkoutSha: base.sha }, baseFiles);
  if (pull.state === "closed" || !common.changed) return;
  reportFilteredChecks(app, pull, onMergeCommit, { pull_request: files, push: files, pull_request_target: baseFiles });
}

async function commonOffer(
  app: App,
  repository: Repository,
  activity: Activity,
): Promise<Omit<Offer, "event" | "ref">> {
  const { pull, event, action, sender, payload } = activity;
  const changed = await changedFiles(gitDirectory(app, repository), pull.forkPoint, pull.headSha);
  const isHeldBack = pull.isDraft && bringsNewCode(activity) && !runSettingsOf(app.db, repository.id).run_drafts;
  return {
    repository,
    cause: `${event} ${activity.id}`,
    sha: pull.headSha,
    pullNumber: pull.number,
    headRef: pull.headBranch,
    baseRef: pull.baseBranch,
    title: pull.title,
    sender,
    payload: markDeletedFork(payload),
    changed,
    facts: { type: action, branch: pull.baseBranch },
    awaitsApproval: needsApproval(app.db, repository, pull),
    veto: isHeldBack ? `#${pull.number} is a draft. The setting run_drafts lets drafts start runs.` : undefined,
  };
}

async function whyNotTested(app: App, repository: Repository, activity: Activity): Promise<string | undefined> {
  const { pull, event, action } = activity;
  if (!pull.mergeSha) return whyNoMergeCommit(pull);
  if (event !== "pull_request" || !(bringsNewCode(activity) || action === "ready_for_review")) return undefined;
  const marker = skipMarker((await readCommit(gitDirectory(app, repository), pull.headSha))?.message ?? "");
  return marker && `The commit message says ${quote(marker)}.`;
}

function whyNoMergeCommit({ number, baseBranch }: Pull): string {
  return `#${number} conflicts with ${baseBranch}, so it has no merge commit to run on.`;
}

async function offerActivity(app: App, activity: Activity, offer: Offer, files: WorkflowFile[]): Promise<void> {
  const implied = impliedTypes(app, offer.repository, activity);
  for (const file of files) {
    const types = file.version.definition?.on.events[offer.event]?.types ?? NEW_CODE;
    const type = types.find((each) => implied.includes(each)) ?? offer.facts.type;
    await offerEvent(app, { ...offer, facts: { ...offer.facts, type } }, [file]);
  }
}

/** The other activity whose workflows this also starts, because the pull request has no checks of theirs. */
function impliedTypes({ db }: App, repository: Repository, activity: Activity): string[] {
  // What passed against the old base no longer counts.
  if (changesBase(activity)) return ["synchronize"];
  // A draft was not tested when it was opened.
  return activity.fact.kind === "ready_for_review" && !runSettingsOf(db, repository.id).run_drafts ? NEW_CODE : [];
}

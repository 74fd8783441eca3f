// Asking people and teams for a review, by hand or because they own the code.
import { findAccount } from "../../accounts/accounts.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import type { Event } from "../../store/outbox.ts";
import { roleOf } from "../access.ts";
import type { ChangeContext } from "../change-context.ts";
import { grantedTeam } from "../grants.ts";
import { recordFact } from "../issues/activity.ts";
import { type Repository, repositoryById } from "../repositories.ts";
import { resolveOwners } from "./code-owners.ts";
import { requireOpen } from "./proposing.ts";
import { loadPulls, type Pull } from "./pulls.ts";
import { addRequest, hasBeenAsked, type Reviewer, requestedReviewersOf, withdrawRequest } from "./review-requests.ts";

export const MOST_REVIEWERS = 100;

/** After these, the files that it changes may have other owners, or its owners may not have been asked yet. */
const CALLS_FOR_OWNERS = [
  "opened",
  "reopened",
  "ready_for_review",
  "pushed",
  "force_pushed",
  "base_changed",
  "base_rewound",
];

/** `name` is a user's, or `organisation/team`, with or without an @. */
export function findReviewer(db: Db, repository: Repository, written: string): Reviewer {
  const name = written.replace(/^@/, "");
  if (name.includes("/")) {
    const team = grantedTeam(db, repository, name);
    if (team) return { kind: "team", id: team.id, name: team.name };
    refuse("invalid", `No team named ${quote(name)} has a role in ${repository.fullName}. Give it one first.`);
  }
  const user = findAccount(db, name);
  if (user?.kind !== "user" || user.isDisabled) {
    refuse("invalid", `There is no user named ${quote(name)}. A team is written as organisation/team.`);
  }
  if (!roleOf(db, { kind: "user", user }, repository)) {
    refuse("invalid", `${user.name} cannot see ${repository.fullName}, so cannot be asked for a review.`);
  }
  return { kind: "user", id: user.id, name: user.name };
}

/** Asking somebody who is being waited for, or taking back what was not asked, changes nothing. */
export function changeReviewers(context: ChangeContext, pull: Pull, add: Reviewer[], remove: string[]): void {
  const { db } = context.app;
  const removed = remove.map((name) => name.replace(/^@/, "").toLowerCase());
  for (const reviewer of pendingOf(db, pull).filter(({ name }) => removed.includes(name.toLowerCase()))) {
    withdrawRequest(db, pull.id, reviewer);
    recordFact(context, pull, { kind: "review_request_removed", reviewer });
  }
  for (const reviewer of add) {
    requireOpen(pull);
    if (isAuthor(pull, reviewer)) refuse("invalid", `${reviewer.name} opened it, so cannot be asked to review it.`);
    ask(context, pull, reviewer, false);
  }
  if (pendingOf(db, pull).length > MOST_REVIEWERS) {
    refuse("too_large", `A pull request can wait for ${MOST_REVIEWERS} reviewers at most. Ask a team instead.`);
  }
}

/** Each owner is asked once, so a request that somebody took back does not return with the next push. */
export function askCodeOwners(app: App, { repositoryId, issueId, sender, fact }: Event<"issue.activity">): void {
  if (!CALLS_FOR_OWNERS.includes(fact.kind)) return;
  const { db } = app;
  const repository = repositoryById(db, repositoryId);
  const pull = loadPulls(db, [issueId]).get(issueId);
  if (!repository || pull?.state !== "open" || pull.isDraft) return;
  const owners = resolveOwners(db, repository, pull.ownedFiles?.flatMap((files) => files.owners) ?? []);
  const unasked = owners.filter((owner) => !isAuthor(pull, owner) && !hasBeenAsked(db, pull.id, owner));
  if (unasked.length === 0) return;
  db.transaction(() => {
    const room = Math.max(MOST_REVIEWERS - pendingOf(db, pull).length, 0);
    for (const owner of unasked.slice(0, room)) ask({ app, repository, sender }, pull, owner, true);
  });
}

function ask(context: ChangeContext, pull: Pull, reviewer: Reviewer, isCodeOwner: boolean): void {
  if (!addRequest(context.app.db, pull.id, reviewer)) return;
  recordFact(context, pull, { kind: "review_requested", reviewer, isCodeOwner });
}

function pendingOf(db: Db, { id }: Pull): Reviewer[] {
  return requestedReviewersOf(db, [id]).get(id) ?? [];
}

function isAuthor({ authorId }: Pull, { kind, id }: Reviewer): boolean {
  return kind === "user" && id === authorId;
}

// The `push`, `create` and `delete` events.
import { quote } from "../../common/words.ts";
import { gitDirectory, type Repository, repositoryById } from "../../forge/repositories.ts";
import { branchOf, NO_COMMIT, resolveCommit, shortName, tagOf } from "../../git/refs.ts";
import { githubPush, githubRefEvent } from "../../github/pushes.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { skipMarker } from "../../workflow/filters.ts";
import type { Run } from "../records/runs.ts";
import { readWorkflowFiles } from "./files.ts";
import { defaultOrigin, type Offer, offerEvent, offerToDefaultBranch } from "./offer.ts";
import { describePush } from "./push-details.ts";
import { listWorkflows, registerWorkflows, setScheduleActor } from "./workflows.ts";

type Update = Event<"ref.updated">;

export async function dispatchRefUpdate(app: App, update: Update): Promise<void> {
  const repository = repositoryById(app.db, update.repositoryId);
  if (!repository) return;
  if (update.after === NO_COMMIT) {
    if (!update.isQuiet) await offerToDefaultBranch(app, refOffer("delete", repository, update));
    return;
  }

  const { ref, after } = update;
  const sha = tagOf(ref) ? await resolveCommit(gitDirectory(app, repository), after) : after;
  if (!sha) return;
  const describe = (): Promise<Offer> => pushOffer(app, repository, update, sha);
  // A repository that has had workflows will very likely need both, and each is mostly a wait for git.
  const isExpected = !update.isQuiet && listWorkflows(app.db, repository.id).length > 0;
  const [files, early] = await Promise.all([
    readWorkflowFiles(app, { repository, ref, sha }),
    isExpected ? describe() : undefined,
  ]);
  // An event that comes late must not put older workflows back. The branch's latest event registers its own.
  if (isDefaultTip(app, repository.id, ref, sha)) {
    app.db.transaction(() => registerWorkflows(app, repository.id, files, update.sender.id));
  }
  if (files.length === 0 || update.isQuiet) return;

  await offerEvent(app, early ?? (await describe()), files);
  if (update.before === NO_COMMIT) {
    await offerEvent(app, { ...refOffer("create", repository, update), ref, sha }, files);
  }
}

function isDefaultTip(app: App, repositoryId: number, ref: string, sha: string): boolean {
  const repository = repositoryById(app.db, repositoryId);
  const tip = repository && defaultOrigin(app, repository);
  return tip?.ref === ref && tip.sha === sha;
}

export async function registerDefaultBranch(
  app: App,
  { repositoryId, userId }: Event<"default_branch.changed">,
): Promise<void> {
  const repository = repositoryById(app.db, repositoryId);
  const origin = repository && defaultOrigin(app, repository);
  const files = origin ? await readWorkflowFiles(app, origin) : [];
  app.db.transaction(() => {
    registerWorkflows(app, repositoryId, files);
    if (userId) setScheduleActor(app.db, { repositoryId }, userId);
  });
}

function causeOf(event: string, eventId: number): string {
  return `${event} ${eventId}`;
}

/** The runs that these `ref.updated` events started. */
export function runsStartedBy(app: App, repository: Repository, eventIds: number[]): Run[] {
  const causes = eventIds.flatMap((id) => ["push", "create", "delete"].map((event) => causeOf(event, id)));
  return app.db.all(
    `SELECT runs.* FROM workflows JOIN runs ON runs.workflowId = workflows.id
     WHERE workflows.repositoryId = $id AND runs.cause IN (SELECT value FROM json_each($causes))
     ORDER BY runs.number`,
    { id: repository.id, causes: JSON.stringify(causes) },
  );
}

function refOffer(event: "create" | "delete", repository: Repository, update: Update): Omit<Offer, "ref" | "sha"> {
  const name = shortName(update.ref);
  const type = tagOf(update.ref) ? "tag" : "branch";
  return {
    repository,
    event,
    cause: causeOf(event, update.id),
    title: `${event === "create" ? "Created" : "Deleted"} the ${type} ${name}`,
    sender: update.sender,
    payload: githubRefEvent(repository, update.ref),
    facts: {},
  };
}

async function pushOffer(app: App, repository: Repository, update: Update, sha: string): Promise<Offer> {
  const { id, ref, sender } = update;
  const details = await describePush(app, repository, update, sha);
  const message = details.head?.message ?? "";
  const marker = skipMarker(message);
  return {
    repository,
    event: "push",
    cause: causeOf("push", id),
    ref,
    sha,
    title: message,
    sender,
    changed: details.changed,
    facts: { branch: branchOf(ref), tag: tagOf(ref) },
    veto: marker && `The commit message says ${quote(marker)}.`,
    reportsBrokenFiles: true,
    payload: githubPush(app.url, repository, update, details),
  };
}

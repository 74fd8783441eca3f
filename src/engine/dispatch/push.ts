// The `push`, `create` and `delete` events.
import type { JsonObject } from "../../common/json.ts";
import { quote } from "../../common/words.ts";
import { pushedCommitPayload } from "../../forge/payloads.ts";
import { knownRefs } from "../../forge/refs.ts";
import { gitDirectory, type Repository, repositoryById } from "../../forge/repositories.ts";
import { type Commit, changedPaths, listCommits, readCommit } from "../../git/commits.ts";
import { branchOf, isAncestor, isSha, NO_COMMIT, resolveCommit, shortName, tagOf } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { skipMarker } from "../../workflow/filters.ts";
import type { Run } from "../runs.ts";
import { readWorkflowFiles } from "./files.ts";
import { defaultOrigin, type Offer, offerEvent, offerToDefaultBranch } from "./offer.ts";
import { registerWorkflows } from "./workflows.ts";

const MOST_CHANGED_FILES = 5000;
const MOST_COMMITS_READ = 1000;
const MOST_COMMITS_IN_A_PAYLOAD = 20;

type Update = Event<"ref.updated">;

export async function dispatchRefUpdate(app: App, update: Update): Promise<void> {
  const repository = repositoryById(app.db, update.repositoryId);
  if (!repository) return;
  if (update.after === NO_COMMIT) {
    await offerToDefaultBranch(app, refOffer("delete", repository, update));
    return;
  }

  const { ref, after } = update;
  const sha = tagOf(ref) ? await resolveCommit(gitDirectory(app, repository), after) : after;
  if (!sha) return;
  const files = await readWorkflowFiles(app, { repository, ref, sha });
  if (branchOf(ref) === repository.defaultBranch)
    app.db.transaction(() => registerWorkflows(app, repository.id, files));
  if (files.length === 0) return;

  await offerEvent(app, await pushOffer(app, repository, update, sha), files);
  if (update.before === NO_COMMIT)
    await offerEvent(app, { ...refOffer("create", repository, update), ref, sha }, files);
}

export async function registerDefaultBranch(
  app: App,
  { repositoryId }: Event<"default_branch.changed">,
): Promise<void> {
  const repository = repositoryById(app.db, repositoryId);
  const origin = repository && defaultOrigin(app, repository);
  const files = origin ? await readWorkflowFiles(app, origin) : [];
  app.db.transaction(() => registerWorkflows(app, repositoryId, files));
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
  const [name, type] = [shortName(update.ref), tagOf(update.ref) ? "tag" : "branch"];
  return {
    repository,
    event,
    cause: causeOf(event, update.id),
    title: `${event === "create" ? "Created" : "Deleted"} the ${type} ${name}`,
    sender: update.sender,
    payload: { ref: name, ref_type: type, pusher_type: "user", master_branch: repository.defaultBranch },
    facts: {},
  };
}

/** For a webhook, which also hears of deletions and of repositories with no workflows. */
export async function pushPayload(app: App, repository: Repository, update: Update): Promise<JsonObject> {
  const { ref, before, after, sender } = update;
  const deleted = after === NO_COMMIT;
  const sha = deleted ? undefined : await resolveCommit(gitDirectory(app, repository), after);
  if (sha) return (await pushOffer(app, repository, update, sha)).payload;
  const flags = { created: before === NO_COMMIT, deleted, forced: false };
  return { ref, before, after, ...flags, commits: [], head_commit: null, pusher: { name: sender.name, email: null } };
}

async function pushOffer(app: App, repository: Repository, update: Update, sha: string): Promise<Offer> {
  const { ref, before, after, sender } = update;
  const { head, commits, changed, forced } = await describePush(app, repository, update, sha);
  const toPayload = (commit: Commit) => pushedCommitPayload(app.url, repository, commit);
  const marker = skipMarker(head?.message ?? "");
  return {
    repository,
    event: "push",
    cause: causeOf("push", update.id),
    ref,
    sha,
    title: head?.message ?? "",
    sender,
    changed,
    facts: { branch: branchOf(ref), tag: tagOf(ref) },
    veto: marker && `The commit message says ${quote(marker)}.`,
    reportsBrokenFiles: true,
    payload: {
      ref,
      before,
      after,
      created: before === NO_COMMIT,
      deleted: false,
      forced,
      base_ref: null,
      compare: `${app.url}/${repository.fullName}/compare/${before.slice(0, 12)}...${sha.slice(0, 12)}`,
      commits: commits.slice(0, MOST_COMMITS_IN_A_PAYLOAD).reverse().map(toPayload),
      head_commit: head ? toPayload(head) : null,
      pusher: { name: sender.name, email: null },
    },
  };
}

type PushDetails = { head?: Commit; commits: Commit[]; changed?: string[]; forced: boolean };

async function describePush(
  app: App,
  repository: Repository,
  { ref, before }: Update,
  sha: string,
): Promise<PushDetails> {
  const directory = gitDirectory(app, repository);
  if (tagOf(ref)) return { head: await readCommit(directory, sha), commits: [], forced: before !== NO_COMMIT };

  const isNew = before === NO_COMMIT;
  const otherBranches = [...knownRefs(app.db, repository)].filter(([name]) => name !== ref && branchOf(name));
  const not = isNew ? otherBranches.map(([, tip]) => tip).filter(isSha) : [before];
  const commits = await listCommits(directory, { from: sha, not, limit: MOST_COMMITS_READ });
  const head = commits[0] ?? (await readCommit(directory, sha));
  const isFastForward = isNew || commits.some(({ parents }) => parents.includes(before));
  const forced = !isFastForward && !(await isAncestor(directory, before, sha));
  if (isNew && commits.length === MOST_COMMITS_READ) return { head, commits, forced };

  // A new branch is compared with the point at which it left the others.
  const base = isNew ? (commits.at(-1) ?? head)?.parents[0] : before;
  const changed = await changedPaths(directory, base, sha);
  return { head, commits, forced, changed: changed && changed.length > MOST_CHANGED_FILES ? undefined : changed };
}

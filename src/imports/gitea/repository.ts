// One repository on Gitea or Forgejo, as a source.
import * as v from "valibot";
import * as records from "../github/records.ts";
import { siteOf } from "../github/source/address.ts";
import { type HostApi, unlessDenied, unlessMissing } from "../github/source/api.ts";
import { asSourceRepository, findMerger, PATHS, RepositoryFields, withLatest } from "../github/source/repository.ts";
import type { Settings } from "../github/source/settings.ts";
import type { ListedIssue, Pages, Source, SourceRepository } from "../source.ts";
import { readGiteaSettings } from "./settings.ts";
import * as shapes from "./shapes.ts";

/** The others are requests for a review, and reviews that their authors have yet to send. */
const SENT_REVIEWS = ["APPROVED", "CHANGES_REQUESTED", "COMMENTED"];

const Run = v.object({ run_number: v.optional(v.number(), 0), index_in_repo: v.optional(v.number(), 0) });
const Runs = v.object({ workflow_runs: v.nullish(v.array(Run), []) });

export function readableRepository({ host }: HostApi): v.GenericSchema<unknown, SourceRepository> {
  const owner = v.object({ id: v.number(), login: v.string(), visibility: v.optional(v.string(), "public") });
  return v.pipe(
    v.object({ ...RepositoryFields.entries, owner, internal: v.optional(v.boolean(), false) }),
    v.transform((theirs) => {
      const repository = asSourceRepository(theirs);
      // A public repository is no more visible than its owner.
      const isPrivate = theirs.private || theirs.internal || theirs.owner.visibility !== "public";
      // Its own `clone_url` has the address that it was set up with, which may be another machine's by now.
      const cloneUrl = `${siteOf(host.api)}/${repository.fullName}.git`;
      // Its `permissions` are the user's, whatever the token's scopes.
      return { ...repository, isPrivate, cloneUrl, isKnownToWrite: false };
    }),
  );
}

/** A part that is switched off in the repository, such as its issues, answers 404. */
async function* unlessOff<Item>(pages: Pages<Item>): Pages<Item> {
  try {
    yield* pages;
  } catch (error) {
    unlessMissing(error);
  }
}

export class GiteaSource implements Source {
  readonly #site: string;
  readonly #onDiffs: records.ReviewComment[][] = [];
  readonly #assets = new Map<number, string>();

  constructor(
    readonly api: HostApi,
    readonly repository: SourceRepository,
  ) {
    this.#site = siteOf(api.host.api);
  }

  settings(inherited: string[]): Promise<Settings> {
    return readGiteaSettings(this.api, this.repository, inherited);
  }

  async lastRunNumber(): Promise<number> {
    const runs = await this.api.get("/actions/runs?page=1&limit=10", Runs).catch(unlessDenied);
    return Math.max(0, ...(runs?.workflow_runs ?? []).flatMap((run) => [run.run_number, run.index_in_repo]));
  }

  labels(): ReturnType<Source["labels"]> {
    return unlessOff(this.api.pages("/labels", records.Label));
  }

  milestones(): Pages<records.Milestone> {
    return unlessOff(this.api.pages("/milestones?state=all", shapes.GiteaMilestone));
  }

  issues(): Pages<ListedIssue> {
    return unlessOff(this.api.pages("/issues?state=all", shapes.issueAt(this.#site)));
  }

  pulls(): Pages<records.Pull> {
    return unlessOff(this.api.pages("/pulls?state=all&sort=oldest", shapes.pullAt(this.#site)));
  }

  /** Comments on the diff are listed only under their reviews, so they are gathered here. */
  async reviewsOf(pull: records.Pull): Promise<records.Review[]> {
    await findMerger(this.api, pull);
    const path = `/pulls/${pull.number}/reviews`;
    const reviews = (await this.api.all(path, shapes.GiteaReview)).filter(({ state }) => SENT_REVIEWS.includes(state));
    const comments: records.ReviewComment[] = [];
    for (const { id, commit_id } of reviews.filter(({ comments_count }) => comments_count > 0)) {
      const shape = shapes.reviewCommentAt(this.#site, commit_id === pull.head.sha);
      comments.push(...(await this.api.get(`${path}/${id}/comments`, v.array(shape))));
    }
    // A thread is all that was said about one line.
    comments.sort((a, b) => a.id - b.id);
    const threads = Map.groupBy(comments, (each) => JSON.stringify([each.path, each.side, each.original_line]));
    for (const [first, ...replies] of threads.values()) for (const reply of replies) reply.in_reply_to_id = first?.id;
    if (comments.length > 0) this.#onDiffs.push(comments);

    // Gitea goes on listing somebody as asked after they have answered.
    const answered = new Set(reviews.map(({ user }) => user.login));
    pull.requested_reviewers = pull.requested_reviewers.filter(({ login }) => !answered.has(login));
    return reviews;
  }

  comments(): Pages<records.Comment> {
    return unlessOff(this.api.pages(PATHS.comment, shapes.commentAt(this.#site)));
  }

  async *reviewComments(): Pages<records.ReviewComment> {
    yield* this.#onDiffs.splice(0);
  }

  reactionMark(): undefined {
    return undefined;
  }

  /** Comments on the diff are among the other comments here. */
  async reactionsOf({ on, id }: records.Subject): Promise<records.Reaction[]> {
    if (on === "issue") return this.api.all(`/issues/${id}/reactions`, records.Reaction);
    return this.api.get(`${PATHS.comment}/${id}/reactions`, v.nullish(v.array(records.Reaction), []));
  }

  async releases(): Promise<records.Release[]> {
    const releases = (await Array.fromAsync(unlessOff(this.api.pages("/releases", shapes.GiteaRelease)))).flat();
    for (const { id, uuid } of releases.flatMap(({ assets }) => assets)) this.#assets.set(id, uuid);
    return withLatest(this.api, releases.reverse());
  }

  downloadAsset(id: number): Promise<Response> {
    return this.api.send(`${this.#site}/attachments/${this.#assets.get(id)}`, { accept: "*/*" });
  }

  isGone(kind: keyof typeof PATHS, key: string): Promise<boolean> {
    return this.api.isGone(`${PATHS[kind === "review comment" ? "comment" : kind]}/${key}`);
  }

  isAttachment(link: string): boolean {
    const path = link.startsWith(`${this.#site}/`) ? link.slice(this.#site.length) : "";
    return /^(\/\w[\w.-]*\/[\w.-]+)?\/attachments\/[\da-f-]{36}$/.test(path);
  }
}

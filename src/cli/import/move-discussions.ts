// The stages of a move that carry issues, pull requests and what was said on them.

import { chunksOf } from "../../common/chunks.ts";
import { pullRef } from "../../forge/pulls/pulls.ts";
import * as records from "../../imports/github/records.ts";
import type { Pages } from "../../imports/source.ts";
import type { Move } from "./move.ts";
import { type HistoryMover, moveLfsObjects } from "./move-files.ts";
import type { ImageMover } from "./move-images.ts";
import { moveRemovals } from "./move-removals.ts";

const PULLS_AT_ONCE = 20;
const REACTIONS_AT_ONCE = 50;

type CommentKind = "comment" | "review comment";

export class DiscussionMover {
  readonly #listed = { numbers: new Set<number>(), comment: new Set<number>(), "review comment": new Set<number>() };
  /** Those whose numbers have been taken here. */
  readonly #displaced = { issues: [] as records.Issue[], pulls: [] as records.Pull[] };
  readonly #reacted: (records.Subject & { mark: string })[] = [];

  /** `reactionMarks` are those that the server has. */
  constructor(
    private readonly move: Move,
    private readonly images: ImageMover,
    private readonly reactionMarks: Map<string, string>,
  ) {}

  async issues(): Promise<true> {
    for await (const page of this.move.source.issues()) {
      for (const issue of page) {
        this.#listed.numbers.add(issue.number);
        this.#noticeReactions({ on: "issue", id: issue.number }, issue);
      }
      const issues = page.filter(({ isPull }) => !isPull);
      await this.images.bring(issues);
      const { taken_numbers } = await this.move.send("issues", issues);
      this.#displaced.issues.push(...issues.filter(({ number }) => taken_numbers.includes(number)));
    }
    return true;
  }

  async pulls(history: HistoryMover): Promise<true> {
    const readAt = await this.move.marks("reviews read");
    const ahead: records.Pull[] = [];
    for await (const page of this.move.source.pulls()) {
      const isFetched = (pull: records.Pull): boolean => {
        const isUnchanged = readAt.get(String(pull.number)) === pull.updated_at && pull.state === "closed";
        return isUnchanged || history.refs.get(pullRef(pull, "head")) === pull.head.sha;
      };
      ahead.push(...page.filter((pull) => !isFetched(pull)));
      await this.#sendPulls(page.filter(isFetched), readAt);
    }
    if (ahead.length === 0) return true;
    // These have been pushed to since the history was fetched, or the source has lost their commits.
    await history.fetch();
    await moveLfsObjects(this.move, await history.send());
    await this.#sendPulls(ahead, readAt);
    return true;
  }

  async #sendPulls(all: records.Pull[], readAt: Map<string, string>): Promise<void> {
    const { move } = this;
    for (const pulls of chunksOf(all, PULLS_AT_ONCE)) {
      for (const pull of pulls) {
        const read = () => move.source.reviewsOf(pull, readAt.get(String(pull.number)));
        pull.reviews = await move.outcome.attempt(`The reviews of #${pull.number}`, read);
      }
      await this.images.bring(pulls.flatMap((pull) => [pull, ...(pull.reviews ?? [])]));
      const { taken_numbers } = await move.send("pulls", pulls);
      this.#displaced.pulls.push(...pulls.filter(({ number }) => taken_numbers.includes(number)));
    }
  }

  /** Once all the others have their numbers. */
  async renumber(): Promise<void> {
    for (const kind of ["issues", "pulls"] as const) {
      for (const topic of this.#displaced[kind]) await this.move.send(kind, [{ ...topic, may_renumber: true }]);
    }
  }

  async comments(): Promise<true> {
    const { source } = this.move;
    await this.#sendComments("comment", "comments", source.comments());
    await this.#sendComments("review comment", "review_comments", source.reviewComments());
    return true;
  }

  async #sendComments<Field extends "comments" | "review_comments">(
    on: CommentKind,
    field: Field,
    pages: Pages<records.Records[Field][number]>,
  ): Promise<void> {
    for await (const page of pages) {
      for (const comment of page) {
        this.#listed[on].add(comment.id);
        this.#noticeReactions({ on, id: comment.id }, comment);
      }
      await this.images.bring(page);
      await this.move.send(field, page);
    }
  }

  /** Who left them costs a request, which is made only where the counts have changed. */
  #noticeReactions(subject: records.Subject, item: Pick<records.Comment, "reactions">): void {
    const mark = this.move.source.reactionMark(item);
    item.reactions = undefined;
    if (mark !== (this.reactionMarks.get(records.subjectKey(subject)) ?? "")) {
      this.#reacted.push({ ...subject, mark: mark ?? "" });
    }
  }

  async reactions(): Promise<void> {
    const { move } = this;
    const batch: records.Reactions[] = [];
    for (const subject of this.#reacted) {
      const key = records.subjectKey(subject);
      const all = await move.outcome.attempt(`The reactions to ${key}`, () => move.source.reactionsOf(subject));
      if (all && (all.length > 0 || this.reactionMarks.has(key))) batch.push({ ...subject, all });
      if (batch.length >= REACTIONS_AT_ONCE) await move.send("reactions", batch.splice(0));
    }
    await move.send("reactions", batch);
  }

  /** Issues go first: the server keeps the comments of one that it has been told is gone. */
  async removals(): Promise<void> {
    for (const kind of ["issue", "pull request"] as const) await moveRemovals(this.move, kind, this.#listed.numbers);
    for (const kind of ["comment", "review comment"] as const) await moveRemovals(this.move, kind, this.#listed[kind]);
  }
}

// One repository on GitHub, as a source.
import * as v from "valibot";
import { messageOf } from "../../../common/refusal.ts";
import { tagOf } from "../../../git/refs.ts";
import type { ListedIssue, Pages, Source, SourceRepository } from "../../source.ts";
import * as records from "../records.ts";
import { siteOf } from "./address.ts";
import { type HostApi, ListLimit, unlessDenied, unlessMissing } from "./api.ts";
import { readLongList, readToLimit } from "./long-lists.ts";
import { readSettings, type Settings } from "./settings.ts";

/** GitHub has stopped its list at each of these. */
const RELEASE_LIST_LIMITS = [1000, 10_000];

/** Gitea's API has these paths too. */
export const PATHS = {
  issue: "/issues",
  "pull request": "/pulls",
  comment: "/issues/comments",
  "review comment": "/pulls/comments",
  release: "/releases",
};

const ATTACHMENT_PATH =
  /^\/(user-attachments\/(assets|files)|[\w-]+\/[\w.-]+\/(assets|files)\/\d+|storage\/user\/\d+\/files)\//;

export const RepositoryFields = v.object({
  id: v.number(),
  name: v.string(),
  private: v.boolean(),
  archived: v.optional(v.boolean(), false),
  has_issues: v.optional(v.boolean(), true),
  has_wiki: v.optional(v.boolean(), false),
  permissions: v.nullish(v.object({ push: v.optional(v.boolean()) })),
  description: v.nullish(v.string(), ""),
  default_branch: v.string(),
  clone_url: v.string(),
  owner: v.object({ id: v.number(), login: v.string(), type: v.optional(v.string()) }),
});

export function asSourceRepository(theirs: v.InferOutput<typeof RepositoryFields>): SourceRepository {
  return {
    id: theirs.id,
    name: theirs.name,
    fullName: `${theirs.owner.login}/${theirs.name}`,
    description: theirs.description,
    defaultBranch: theirs.default_branch,
    cloneUrl: theirs.clone_url,
    isPrivate: theirs.private,
    isArchived: theirs.archived,
    isInOrganisation: theirs.owner.type === "Organization",
    ownerId: theirs.owner.id,
    hasIssues: theirs.has_issues,
    mayHaveWiki: theirs.has_wiki,
    isKnownToWrite: theirs.permissions?.push === true,
  };
}

export const Repository = v.pipe(RepositoryFields, v.transform(asSourceRepository));

const Listed = v.object({ ...records.Issue.entries, pull_request: v.optional(v.unknown()), closed_by: records.User });
const Runs = v.object({ workflow_runs: v.array(v.object({ run_number: v.number() })) });

/** Marks the one that the host calls the latest. */
export async function withLatest(api: HostApi, releases: records.Release[]): Promise<records.Release[]> {
  if (releases.every(({ draft, prerelease }) => draft || prerelease)) return releases;
  const latest = await api.get("/releases/latest", v.object({ id: v.number() })).catch(unlessMissing);
  return releases.map((release) => ({ ...release, is_latest: release.id === latest?.id }));
}

/** A list of pull requests may not say who merged each, while the pull request by itself does. */
export async function findMerger(api: HostApi, pull: records.Pull): Promise<void> {
  if (!pull.merged_at || pull.merged_by.login !== records.GHOST) return;
  pull.merged_by = (await api.get(`/pulls/${pull.number}`, v.object({ merged_by: records.User }))).merged_by;
}

export class GitHubSource implements Source {
  /** Who closed each pull request, which only the list of issues says. */
  readonly #closers = new Map<number, records.User>();

  constructor(
    readonly api: HostApi,
    readonly repository: SourceRepository,
    private readonly note: (line: string) => void,
  ) {}

  settings(inherited: string[]): Promise<Settings> {
    return readSettings(this.api, this.repository, inherited);
  }

  /** Each workflow counts its own runs on GitHub, and here they share one count. */
  async lastRunNumber(): Promise<number> {
    const workflows = await this.api
      .all("/actions/workflows", v.object({ id: v.number() }), "workflows")
      .catch(unlessDenied);
    const paths = ["/actions/runs", ...(workflows ?? []).map(({ id }) => `/actions/workflows/${id}/runs`)];
    let last = 0;
    for (const path of paths) {
      const runs = await this.api.get(`${path}?per_page=10`, Runs).catch(unlessDenied);
      last = Math.max(last, ...(runs?.workflow_runs ?? []).map(({ run_number }) => run_number));
    }
    return last;
  }

  labels(): ReturnType<Source["labels"]> {
    return this.api.pages("/labels", records.Label);
  }

  async *milestones(): Pages<records.Milestone> {
    yield (await this.api.all("/milestones?state=all", records.Milestone).catch(unlessMissing)) ?? [];
  }

  async *issues(): Pages<ListedIssue> {
    const list = { path: "/issues?state=all", shape: Listed, note: this.note };
    for await (const page of readLongList(this.api, { ...list, idOf: ({ number }) => number })) {
      yield page.map(({ pull_request, closed_by, ...issue }) => {
        if (pull_request) this.#closers.set(issue.number, closed_by);
        return { ...issue, isPull: Boolean(pull_request) };
      });
    }
  }

  async *pulls(): Pages<records.Pull> {
    const unlisted = new Set(this.#closers.keys());
    try {
      for await (const page of this.api.pages("/pulls?state=all&sort=created&direction=asc", records.Pull)) {
        for (const { number } of page) unlisted.delete(number);
        yield page.map((pull) => ({ ...pull, merged_by: this.#closers.get(pull.number) ?? pull.merged_by }));
      }
    } catch (error) {
      if (!(error instanceof ListLimit)) throw error;
    }
    // The issues have named them all, however far that list went.
    for (const number of unlisted) {
      try {
        const pull = await this.api.get(`/pulls/${number}`, records.Pull).catch(unlessMissing);
        if (pull) yield [pull];
        else this.note(`GitHub lists pull request #${number}, but no longer has it.`);
      } catch (error) {
        this.api.listener.leftOut(messageOf(error));
      }
    }
  }

  /** They cost a request for each pull request, which one that is closed and has not changed is spared. */
  async reviewsOf(pull: records.Pull, readAt: string | undefined): Promise<records.Review[] | undefined> {
    if (pull.state === "closed" && pull.updated_at === readAt) return undefined;
    await findMerger(this.api, pull);
    return this.api.all(`/pulls/${pull.number}/reviews`, records.Review);
  }

  comments(): Pages<records.Comment> {
    return readLongList(this.api, { path: PATHS.comment, shape: records.Comment, idOf, note: this.note });
  }

  reviewComments(): Pages<records.ReviewComment> {
    return readLongList(this.api, {
      path: PATHS["review comment"],
      shape: records.ReviewComment,
      idOf,
      note: this.note,
    });
  }

  reactionMark({ reactions }: Pick<records.Comment, "reactions">): string {
    const counts = Object.entries(reactions ?? {}).filter(([, total]) => typeof total === "number" && total > 0);
    return counts.sort().join(" ");
  }

  reactionsOf({ on, id }: records.Subject): Promise<records.Reaction[]> {
    return this.api.all(`${PATHS[on]}/${id}/reactions`, records.Reaction);
  }

  /** Those beyond the end of GitHub's list are asked for by their tags. */
  async releases(refs: Iterable<string>): Promise<records.Release[]> {
    const { api } = this;
    const listed: records.Release[] = [];
    const wasRefused = await readToLimit(api.pages("/releases", records.Release), (page) => listed.push(...page));
    if (!wasRefused && !RELEASE_LIST_LIMITS.includes(listed.length)) return withLatest(api, listed.reverse());

    const known = new Set(listed.map(({ tag_name }) => tag_name));
    const older: records.Release[] = [];
    for (const tag of [...refs].flatMap((ref) => tagOf(ref) ?? []).filter((name) => !known.has(name))) {
      const release = await api.get(`/releases/tags/${encodeURIComponent(tag)}`, records.Release).catch(unlessMissing);
      if (release) older.push(release);
    }
    this.note(`GitHub lists ${listed.length} releases. Others were found by their tags, which a draft cannot be.`);
    return withLatest(api, [...older.sort((a, b) => a.id - b.id), ...listed.reverse()]);
  }

  downloadAsset(id: number): Promise<Response> {
    return this.api.download(`/releases/assets/${id}`);
  }

  isGone(kind: keyof typeof PATHS, key: string): Promise<boolean> {
    return this.api.isGone(`${PATHS[kind]}/${key}`);
  }

  isAttachment(link: string): boolean {
    const url = URL.parse(link);
    const site = new URL(siteOf(this.api.host.api));
    if (!url || url.protocol !== site.protocol) return false;
    if (url.host === site.host) return ATTACHMENT_PATH.test(url.pathname);
    if (site.host === "github.com") return url.host === "user-images.githubusercontent.com";
    return url.host === `media.${site.host}` && url.pathname.startsWith("/user/");
  }
}

function idOf({ id }: { id: number }): number {
  return id;
}

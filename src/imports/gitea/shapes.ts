// Gitea's records, turned into GitHub's. Each is then checked as one of those.
import * as v from "valibot";
import * as records from "../github/records.ts";

const VERDICTS = new Map([
  ["REQUEST_CHANGES", "CHANGES_REQUESTED"],
  ["COMMENT", "COMMENTED"],
]);

const IMAGE_NAME = /\.(png|jpe?g|gif|webp|avif|svg)$/i;
/** As the editor writes one, with no host, in Markdown or HTML. */
const RELATIVE_ATTACHMENT = /(?<=[("'])\/?(?=attachments\/[\da-f-]{36})/g;

const Attached = v.nullish(v.array(v.looseObject({ name: v.string(), uuid: v.pipe(v.string(), v.uuid()) })), []);
const Milestone = v.looseObject({ id: v.number() });

const WRITTEN = {
  body: v.nullish(v.string(), ""),
  assets: Attached,
  /** Set on what Gitea itself imported, which is otherwise under the name of whoever did that. */
  original_author: v.nullish(v.string()),
  user: v.nullish(v.object({ login: v.string() })),
};
const Written = v.looseObject(WRITTEN);
const Topic = v.looseObject({ ...WRITTEN, is_locked: v.optional(v.boolean()), milestone: v.nullish(Milestone) });

const End = v.object({
  label: v.string(),
  ref: v.string(),
  sha: v.string(),
  repo: v.nullish(v.object({ id: v.number(), owner: v.object({ login: v.string() }) })),
});

function reshaped<From extends v.GenericSchema, To extends v.GenericSchema>(
  from: From,
  change: (theirs: v.InferOutput<From>) => unknown,
  to: To,
): v.GenericSchema<unknown, v.InferOutput<To>> {
  return v.pipe(from, v.transform(change), to as v.GenericSchema);
}

function asMilestone(theirs: v.InferOutput<typeof Milestone>): object {
  return { ...theirs, number: theirs.id };
}

/** Gitea shows the files that the text does not mention beneath it. Here they have to be in the text. */
function asWritten(site: string, theirs: v.InferOutput<typeof Written>): object {
  const { body, assets, original_author, user } = theirs;
  const unmentioned = assets.filter(({ uuid }) => !body.includes(uuid));
  const links = unmentioned.map(({ name, uuid }) => {
    return `${IMAGE_NAME.test(name) ? "!" : ""}[${name.replace(/[\\[\]<>`*_~&]/g, "\\$&")}](${site}/attachments/${uuid})`;
  });
  const text = [body.replace(RELATIVE_ATTACHMENT, () => `${site}/`), ...links].filter(Boolean).join("\n\n");
  return { ...theirs, body: text, user: original_author ? { login: original_author } : user };
}

function asTopic(site: string, theirs: v.InferOutput<typeof Topic>): object {
  const { is_locked, milestone } = theirs;
  return { ...asWritten(site, theirs), locked: is_locked, milestone: milestone && asMilestone(milestone) };
}

/** Once its branch has been deleted, `ref` is the pull request's own, and only `label` has the name. */
function asEnd({ label, ref, sha, repo }: v.InferOutput<typeof End>): object {
  return { ref: label || ref, sha, repo, user: repo?.owner };
}

export const GiteaMilestone = reshaped(Milestone, asMilestone, records.Milestone);

export const GiteaReview = reshaped(
  v.looseObject({ state: v.string(), commit_id: v.nullish(v.string()) }),
  (theirs) => ({ ...theirs, state: VERDICTS.get(theirs.state) ?? theirs.state, commit_id: theirs.commit_id || null }),
  v.object({ ...records.Review.entries, comments_count: v.optional(v.number(), 0) }),
);

export const GiteaRelease = reshaped(
  v.looseObject({ assets: v.nullish(v.array(v.looseObject({ type: v.optional(v.string()) })), []) }),
  // Forgejo's external ones are only links.
  (theirs) => ({
    ...theirs,
    assets: theirs.assets.filter(({ type }) => type !== "external").map((asset) => ({ ...asset, state: "uploaded" })),
  }),
  v.object({
    ...records.Release.entries,
    assets: v.array(v.object({ ...records.Asset.entries, uuid: v.pipe(v.string(), v.uuid()) })),
  }),
);

/** `site` is where the host's pages are. */
export function issueAt(site: string): v.GenericSchema<unknown, records.Issue & { isPull: boolean }> {
  return reshaped(
    Topic,
    (theirs) => ({ ...asTopic(site, theirs), isPull: Boolean(theirs.pull_request) }),
    v.object({ ...records.Issue.entries, isPull: v.boolean() }),
  );
}

export function pullAt(site: string): v.GenericSchema<unknown, records.Pull> {
  const Pull = v.looseObject({
    ...Topic.entries,
    ...{ head: End, base: End, merge_base: v.nullish(v.string()) },
    requested_reviewers: v.nullish(v.array(v.unknown()), []),
  });
  const change = (theirs: v.InferOutput<typeof Pull>): object => ({
    ...asTopic(site, theirs),
    head: asEnd(theirs.head),
    // Its base's `sha` is where that branch is now, which after a merge would leave no diff.
    base: asEnd({ ...theirs.base, sha: theirs.merge_base || theirs.base.sha }),
    requested_reviewers: theirs.requested_reviewers.filter(Boolean),
    requested_teams: theirs.requested_reviewers_teams,
  });
  return reshaped(Pull, change, records.Pull);
}

export function commentAt(site: string): v.GenericSchema<unknown, records.Comment> {
  return reshaped(
    Written,
    (theirs) => ({ ...asWritten(site, theirs), issue_url: theirs.issue_url || theirs.pull_request_url }),
    records.Comment,
  );
}

/** Its line is one of the commit that was reviewed, so it is outdated unless that `isCurrent`. */
export function reviewCommentAt(site: string, isCurrent: boolean): v.GenericSchema<unknown, records.ReviewComment> {
  const OnDiff = v.looseObject({
    ...WRITTEN,
    position: v.number(),
    original_position: v.number(),
    resolver: v.nullish(v.object({ login: v.string() })),
  });
  const change = (theirs: v.InferOutput<typeof OnDiff>): object => {
    const line = theirs.position || theirs.original_position;
    const place = { side: theirs.position ? "RIGHT" : "LEFT", line: isCurrent ? line : null, original_line: line };
    return { ...asWritten(site, theirs), ...place, resolved_by: theirs.resolver?.login };
  };
  return reshaped(OnDiff, change, records.ReviewComment);
}

// GitHub on loopback, answering as its REST and LFS documentation says, for octo-org/widgets and any others that a test adds.
import { join } from "node:path";
import { advertiseRefs, answer } from "../../src/git/transport.ts";
import { scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { asGitHubWould } from "./github-contract.ts";

export const TOKEN = "github-token";
export const IMAGE = "the bytes of an image";
export const LARGE_FILE = "the bytes of a large file\n";
export const LARGE_FILE_OID = Bun.SHA256.hash(LARGE_FILE, "hex");

const API = "/api/v3";
const ROOT = `${API}/repos/octo-org/widgets`;
const ITEMS_ON_A_PAGE = 2;

const WORKFLOW = `on: [push, pull_request, release, issues, issue_comment, create]
jobs:
  deploy:
    if: github.repository == 'octo-org/widgets'
    runs-on: gpu
    environment: production
    steps:
      - run: deploy \${{ secrets.DEPLOY_KEY }}
`;

async function writeHistory(folder) {
  const git = (...args) => sh(["git", ...args], { cwd: folder });
  const commit = async (files, ref) => {
    await writeFiles(folder, files);
    await git("add", "--all");
    await git("commit", "--quiet", "--message", "Change files");
    if (ref) await git("update-ref", ref, "HEAD");
    return git("rev-parse", "HEAD");
  };
  await git("init", "--quiet", "--initial-branch=trunk");
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${LARGE_FILE_OID}\nsize ${LARGE_FILE.length}\n`;
  const first = await commit({ "a.txt": "one\ntwo\n", "model.bin": pointer, ".github/workflows/ci.yml": WORKFLOW });
  const merged = await commit({ "b.txt": "merged\n", "model.bin": null }, "refs/pull/2/head");
  await git("tag", "--annotate", "--message", "One", "v1");
  await git("checkout", "--quiet", "-b", "topic");
  const topic = await commit({ "a.txt": "one\ntwo\nthree\n" }, "refs/pull/4/head");
  await git("checkout", "--quiet", "--detach", "trunk");
  const forked = await commit({ "c.txt": "from a fork\n" }, "refs/pull/5/head");
  return { first, merged, topic, forked, git, commit, folder };
}

function repliesFor(url, { first, merged, topic, forked }) {
  const [octo, mona, hubot] = ["octo", "mona", "hubot"].map((login) => ({ login, type: "User" }));
  const dated = { created_at: "2020-01-02T03:04:05Z", updated_at: "2020-02-02T03:04:05Z" };
  const closed = { state: "closed", closed_at: "2020-02-02T03:04:05Z" };
  const topicOf = (number, title, more) => ({
    number,
    title,
    body: null,
    state: "open",
    user: octo,
    ...dated,
    ...more,
  });
  const end = (ref, sha, id = 7) => ({ ref, sha, user: id === 7 ? { login: "octo-org" } : hubot, repo: { id } });
  const pulls = [
    topicOf(2, "Merged", {
      ...closed,
      merged_at: closed.closed_at,
      merge_commit_sha: merged,
      head: end("gone", merged),
      base: end("trunk", first),
    }),
    topicOf(4, "Open", { head: end("topic", topic), base: end("trunk", first) }),
    topicOf(5, "From a fork", { user: hubot, head: end("trunk", forked, 8), base: end("trunk", merged) }),
    topicOf(6, "Purged", { ...closed, head: { ...end("x", "f".repeat(40)), repo: null }, base: end("trunk", first) }),
  ];
  const comment = (id, user, body, more) => ({ id, user, body, ...dated, ...more });
  const onDiff = {
    pull_request_url: `${url}${ROOT}/pulls/4`,
    path: "a.txt",
    side: "RIGHT",
    diff_hunk: "@@ -1,2 +1,3 @@\n one\n-old\n+three",
  };
  const review = (id, user, state, body) => ({
    id,
    user,
    state,
    body,
    commit_id: topic,
    submitted_at: dated.created_at,
  });
  const asset = {
    id: 51,
    name: "widgets.zip",
    label: null,
    content_type: "application/zip",
    size: 6,
    state: "uploaded",
  };
  const release = (id, tag_name, more) => {
    const plain = { target_commitish: "trunk", name: null, draft: false, prerelease: false, author: octo, assets: [] };
    return { id, tag_name, ...plain, created_at: dated.created_at, published_at: dated.created_at, ...more };
  };
  const named = (key, ...items) => ({ total_count: items.length, [key]: items });

  return {
    "": {
      ...{
        id: 7,
        name: "widgets",
        private: true,
        description: "Widgets",
        has_issues: true,
        allow_merge_commit: true,
        allow_squash_merge: true,
        allow_rebase_merge: false,
        default_branch: "trunk",
      },
      ...{ clone_url: `${url}/octo-org/widgets.git`, owner: { login: "octo-org", type: "Organization" } },
    },
    "/labels": [{ name: "bug", color: "D73A4A", description: null }],
    "/milestones": [],
    "/issues": [
      topicOf(1, "Broken", {
        ...closed,
        state_reason: "not_planned",
        labels: [{ name: "bug" }],
        milestone: { number: 7, title: "1.0", state: "open", created_at: "2020-01-01T00:00:00Z" },
        ...{ locked: true, active_lock_reason: "resolved" },
        assignees: [mona, hubot],
      }),
      ...pulls.map(({ number, title }) => topicOf(number, title, { pull_request: {}, closed_by: mona })),
      topicOf(9, "<b>Wanted</b>", { user: null }),
    ],
    "/pulls": pulls,
    ...Object.fromEntries(pulls.map(({ number }) => [`/pulls/${number}/reviews`, []])),
    "/pulls/4/reviews": [review(21, mona, "COMMENTED", ""), review(22, mona, "CHANGES_REQUESTED", "Not yet")],
    "/issues/comments": [1, 1, 6].map((number, id) =>
      comment(id + 1, mona, `Comment ${id + 1}`, { issue_url: `${url}${ROOT}/issues/${number}` }),
    ),
    "/pulls/comments": [
      comment(31, mona, "Why three?", { ...onDiff, line: 3, original_line: 3 }),
      comment(32, mona, "Outdated", { ...onDiff, original_line: 2 }),
      comment(33, octo, "It follows two.", { ...onDiff, line: 3, original_line: 3, in_reply_to_id: 31 }),
    ],
    "/releases": [release(42, "v2", { draft: true, published_at: null }), release(41, "v1", { assets: [asset] })],
    "/releases/latest": { id: 41 },
    "/branches": [{ name: "trunk", protected: true }],
    "/branches/trunk/protection": {
      required_status_checks: { strict: true, contexts: ["test"], checks: [] },
      required_pull_request_reviews: {
        dismiss_stale_reviews: true,
        required_approving_review_count: 1,
        bypass_pull_request_allowances: { users: [hubot] },
      },
      required_signatures: { enabled: false },
      required_linear_history: { enabled: true },
      required_conversation_resolution: { enabled: true },
    },
    "/rulesets": [{ id: 7 }],
    "/rulesets/7": {
      name: "Releases",
      target: "tag",
      enforcement: "active",
      bypass_actors: [{ actor_id: 5, actor_type: "RepositoryRole" }],
      conditions: { ref_name: { include: ["refs/tags/v*"], exclude: [] } },
      rules: [{ type: "update" }, { type: "deletion" }],
    },
    "/rules/branches/trunk": [
      { type: "pull_request", parameters: { required_approving_review_count: 2, require_code_owner_review: true } },
      { type: "required_status_checks", parameters: { required_status_checks: [{ context: "lint" }] } },
    ],
    "/actions/variables": named("variables", { name: "REGION", value: "eu" }),
    "/actions/organization-variables": named(
      "variables",
      { name: "REGION", value: "us" },
      { name: "TEAM", value: "a" },
    ),
    "/actions/secrets": named("secrets", { name: "NPM_TOKEN" }),
    "/actions/organization-secrets": named("secrets"),
    "/environments": named("environments", {
      name: "production",
      protection_rules: [
        { type: "wait_timer", wait_timer: 30 },
        {
          type: "required_reviewers",
          reviewers: [
            { type: "User", reviewer: hubot },
            { type: "Team", reviewer: { slug: "ops" } },
          ],
        },
      ],
      deployment_branch_policy: { protected_branches: false, custom_branch_policies: true },
    }),
    "/environments/production/deployment-branch-policies": named(
      "branch_policies",
      { name: "trunk", type: "branch" },
      { name: "v*", type: "tag" },
    ),
    "/environments/production/variables": named("variables", { name: "REGION", value: "north" }),
    "/environments/production/secrets": named("secrets", { name: "DEPLOY_KEY" }),
    "/hooks": [
      { id: 61, type: "Repository", events: ["push", "star"], config: { url: `${url}/hook`, secret: "********" } },
    ],
  };
}

/** A repository with one commit on main, and nothing else. */
async function plainRepository(url, folder, fields) {
  const git = (...args) => sh(["git", ...args], { cwd: folder });
  await writeFiles(folder, { "README.md": fields.name });
  await git("init", "--quiet", "--initial-branch=main");
  await git("add", "--all");
  await git("commit", "--quiet", "--message", "Begin");
  const owner = { login: "octo-org", type: "Organization" };
  const itself = { default_branch: "main", clone_url: `${url}/octo-org/${fields.name}.git`, owner, has_issues: true };
  const lists =
    "labels milestones issues pulls issues/comments pulls/comments releases branches hooks teams collaborators";
  const replies = {
    "": { ...itself, ...fields },
    ...Object.fromEntries(lists.split(" ").map((list) => [`/${list}`, []])),
  };
  for (const list of ["variables", "secrets"]) {
    replies[`/actions/${list}`] = replies[`/actions/organization-${list}`] = { total_count: 0, [list]: [] };
  }
  replies["/environments"] = { total_count: 0, environments: [] };
  return { history: { git, folder }, replies };
}

/** One page of a list, sorted and filtered as the query asks. Undefined past the end of what GitHub will list. */
function pageOf(items, { searchParams, href }, { limit, pageSize }) {
  const since = searchParams.get("since");
  const order = `${searchParams.get("sort")}_at`;
  const all = items
    .filter(({ updated_at }) => !since || updated_at >= since)
    .sort((a, b) => Date.parse(a[order]) - Date.parse(b[order]) || 0);
  const listed = limit.isSilent ? all.slice(0, limit.items) : all;
  const page = Number(searchParams.get("page") ?? 1);
  if (page * pageSize > limit.items) return undefined;
  const next = new URL(href);
  next.searchParams.set("page", page + 1);
  const headers = listed.length > page * pageSize ? { link: `<${href}>; rel="first", <${next}>; rel="next"` } : {};
  return { body: listed.slice((page - 1) * pageSize, page * pageSize), headers };
}

/** One that a list has, asked for by its own path. */
function itemAt(replies, path) {
  const [, list, key] = /^(.*)\/(\d+)$/.exec(path) ?? [];
  return replies[list]?.find?.(({ id, number }) => (number ?? id) === Number(key));
}

/**
 * `host.replies` are those of widgets, and `host.organisation` those of octo-org. Both can be edited, and
 * `host.intercept(path, url)` may answer in their place. `requests` lists the paths, and `elsewhere` the requests to another origin.
 */
export async function startGitHub() {
  const scratch = await scratchFolder();
  await writeFiles(scratch.path, { "widgets/a.txt": "" });
  const history = await writeHistory(join(scratch.path, "widgets"));
  const host = { history, requests: [], elsewhere: [], intercept: () => undefined, organisation: {} };
  Object.assign(host, { limit: { items: Infinity, isSilent: false }, pageSize: ITEMS_ON_A_PAGE });
  const repositories = new Map();
  const faults = new Set();

  // Files come from another origin, which must never see the token.
  const files = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ url, headers }) => {
      host.elsewhere.push(new URL(url).pathname);
      if (headers.has("authorization")) return new Response("Only one auth mechanism allowed", { status: 400 });
      return new Response(url.endsWith("/asset") ? "zipped" : LARGE_FILE);
    },
  });

  async function rest(request, url) {
    const fullPath = url.pathname.slice(API.length);
    const [, name, path = ""] = /^\/(?:repos\/octo-org\/([^/]+)|orgs\/octo-org)(.*)/.exec(fullPath) ?? [];
    const replies = (name ? repositories.get(name)?.replies : host.organisation) ?? {};
    host.requests.push(path);
    const authorization = request.headers.get("authorization");
    if (authorization ? authorization !== `Bearer ${TOKEN}` : replies[""]?.private !== false || host.isClosed) {
      return Response.json({ message: "Bad credentials" }, { status: 401 });
    }
    const intercepted = await host.intercept(path, url);
    if (intercepted) return intercepted;
    if (path === "/releases/assets/51") return Response.redirect(`${files.url}asset`, 302);

    const reply = replies[`${path}?role=${url.searchParams.get("role")}`] ?? replies[path] ?? itemAt(replies, path);
    const page = Array.isArray(reply) ? pageOf(reply, url, host) : { body: reply };
    if (!page) return Response.json({ message: "Pagination is limited for this resource." }, { status: 422 });
    const checked = asGitHubWould(fullPath, url.searchParams, page.body);
    for (const fault of checked.faults) faults.add(fault);
    return checked.reply
      ? Response.json(checked.reply, page)
      : Response.json({ message: "Not Found" }, { status: 404 });
  }

  function protectionPatterns() {
    const nodes = (host.patterns ?? ["trunk"]).map((pattern) => ({ pattern }));
    return Response.json({
      data: { repository: { branchProtectionRules: { nodes, pageInfo: { hasNextPage: false } } } },
    });
  }

  /** As on GitHub, the bytes are behind a signed address, which must not be sent the token. */
  function attachment({ headers }, { pathname, origin }) {
    host.requests.push(pathname);
    if (pathname.startsWith("/signed")) {
      if (headers.has("authorization")) return new Response("", { status: 400 });
      return new Response(IMAGE, { headers: { "content-type": "image/png" } });
    }
    if (headers.get("authorization") !== `Bearer ${TOKEN}`) return new Response("", { status: 404 });
    return Response.redirect(pathname.endsWith("/away") ? `${files.url}image` : `${origin}/signed`, 302);
  }

  async function git(request, { pathname }) {
    if (request.headers.get("authorization") !== `Basic ${btoa(`x-access-token:${TOKEN}`)}`) {
      return new Response("", { status: 401 });
    }
    if (pathname.endsWith("/info/lfs/objects/batch")) {
      const { objects } = await request.json();
      return Response.json({
        objects: objects.map((object) => ({ ...object, actions: { download: { href: `${files.url}lfs` } } })),
      });
    }
    const directory = join(scratch.path, /([^/]+)\.git\//.exec(pathname)[1], ".git");
    const exchange = { service: "upload-pack", protocol: request.headers.get("git-protocol") ?? "" };
    if (request.method === "POST") {
      return new Response(answer(directory, { ...exchange, input: await request.bytes() }));
    }
    return new Response(await advertiseRefs(directory, exchange), {
      headers: { "content-type": "application/x-git-upload-pack-advertisement" },
    });
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const url = new URL(request.url);
      if (url.pathname.startsWith(API)) return rest(request, url);
      if (url.pathname === "/api/graphql") return protectionPatterns();
      if (url.pathname.startsWith("/api/")) return Response.json({ message: "Not Found" }, { status: 404 });
      return (url.pathname.includes(".git/") ? git : attachment)(request, url);
    },
  });
  const { origin } = server.url;
  const replies = repliesFor(origin, history);
  repositories.set("widgets", { history, replies });
  return Object.assign(host, {
    ...{ origin, source: `${origin}/octo-org/widgets`, replies, otherOrigin: files.url.origin },
    async add(fields) {
      const repository = await plainRepository(origin, join(scratch.path, fields.name), fields);
      repositories.set(fields.name, repository);
      return repository;
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([server.stop(true), files.stop(true), scratch[Symbol.asyncDispose]()]);
      if (faults.size > 0) throw new Error(`The stand-in is not as GitHub describes:\n${[...faults].join("\n")}`);
    },
  });
}

// GitHub on loopback, answering as its REST and LFS documentation says, for one repository: octo-org/widgets.
import { join } from "node:path";
import { advertiseRefs, answer } from "../../src/git/transport.ts";
import { scratchFolder, sh, writeFiles } from "../support/shell.ts";

export const TOKEN = "github-token";
export const LARGE_FILE = "the bytes of a large file\n";
export const LARGE_FILE_OID = Bun.SHA256.hash(LARGE_FILE, "hex");

const ROOT = "/api/v3/repos/octo-org/widgets";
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
  return { first, merged, topic, forked, git };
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
    return { id, tag_name, ...plain, ...dated, published_at: dated.created_at, ...more };
  };
  const named = (key, ...items) => ({ total_count: items.length, [key]: items });

  return {
    "": {
      ...{
        id: 7,
        name: "widgets",
        private: true,
        description: "Widgets",
        allow_merge_commit: true,
        allow_squash_merge: true,
        allow_rebase_merge: false,
        default_branch: "trunk",
      },
      ...{ clone_url: `${url}/octo-org/widgets.git`, owner: { login: "octo-org", type: "Organization" } },
    },
    "/labels": [{ name: "bug", color: "D73A4A", description: null }],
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
      comment(32, mona, "Outdated", { ...onDiff, line: null, original_line: 2 }),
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
    "/hooks": [{ id: 61, events: ["push", "star"], config: { url: `${url}/hook`, secret: "********" } }],
  };
}

/** `host.replies` can be edited, and `host.intercept(path)` may answer in their place. `requests` lists the paths. */
export async function startGitHub() {
  const folder = await scratchFolder();
  const history = await writeHistory(folder.path);
  const host = { history, requests: [], intercept: () => undefined, limit: { items: Infinity, isSilent: false } };

  // Files come from another origin, which must never see the token.
  const files = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ url, headers }) => {
      if (headers.has("authorization")) return new Response("Only one auth mechanism allowed", { status: 400 });
      return new Response(url.endsWith("/asset") ? "zipped" : LARGE_FILE);
    },
  });

  function rest(request, { pathname, searchParams, href }) {
    const path = pathname.slice(ROOT.length);
    host.requests.push(path);
    if (request.headers.get("authorization") !== `Bearer ${TOKEN}`) {
      return Response.json({ message: "Bad credentials" }, { status: 401 });
    }
    const intercepted = host.intercept(path);
    if (intercepted) return intercepted;
    if (path === "/releases/assets/51") return Response.redirect(`${files.url}asset`, 302);
    if (!host.replies[path]) return Response.json({ message: "Not Found" }, { status: 404 });
    if (!Array.isArray(host.replies[path])) return Response.json(host.replies[path]);

    const since = searchParams.get("since");
    const order = `${searchParams.get("sort")}_at`;
    const all = host.replies[path]
      .filter(({ updated_at }) => !since || updated_at >= since)
      .sort((a, b) => Date.parse(a[order]) - Date.parse(b[order]) || 0);
    const reply = host.limit.isSilent ? all.slice(0, host.limit.items) : all;
    const page = Number(searchParams.get("page") ?? 1);
    if (page * ITEMS_ON_A_PAGE > host.limit.items) {
      return Response.json({ message: "Pagination is limited for this resource." }, { status: 422 });
    }
    const next = new URL(href);
    next.searchParams.set("page", page + 1);
    const headers =
      reply.length > page * ITEMS_ON_A_PAGE ? { link: `<${href}>; rel="first", <${next}>; rel="next"` } : {};
    return Response.json(reply.slice((page - 1) * ITEMS_ON_A_PAGE, page * ITEMS_ON_A_PAGE), { headers });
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
    const directory = join(folder.path, ".git");
    const exchange = { service: "upload-pack", protocol: request.headers.get("git-protocol") };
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
    fetch: (request) => (request.url.includes(ROOT) ? rest : git)(request, new URL(request.url)),
  });
  return Object.assign(host, {
    source: `${server.url.origin}/octo-org/widgets`,
    replies: repliesFor(server.url.origin, history),
    [Symbol.asyncDispose]: () => Promise.all([server.stop(true), files.stop(true), folder[Symbol.asyncDispose]()]),
  });
}

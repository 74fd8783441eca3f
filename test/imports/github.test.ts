import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parseAddress } from "../../src/imports/github/source/address.ts";
import { sharedInstance } from "../support/scene.ts";
import { LARGE_FILE, LARGE_FILE_OID, startGitHub } from "./github-host.ts";
import { importer, reader } from "./importing.ts";

const shared = sharedInstance({}, (instance) => {
  shared.mona = instance.user("mona");
});

const { importAs, imported } = importer(shared);

describe("after an import", () => {
  let host;
  let result;
  let read;
  beforeAll(async () => {
    host = await startGitHub();
    result = await imported(host);
    read = reader(result.repository);
  });
  afterAll(() => host[Symbol.asyncDispose]());

  test("the history and its LFS objects are here, and nothing has run or been sent", async () => {
    const { repository, status, stderr } = result;
    expect([status, stderr]).toEqual([0, expect.stringContaining("Pull requests: 4\n")]);
    const listing = await repository.git("ls-remote", "--symref", repository.remote);
    for (const line of (await host.history.git("ls-remote", "--refs", ".")).split("\n")) {
      expect(listing).toContain(line);
    }
    expect(listing).toContain("ref: refs/heads/trunk\tHEAD");
    expect(await repository.caller.get(`${repository.path}/info/lfs/objects/${LARGE_FILE_OID}`)).toBe(LARGE_FILE);

    await shared.instance.restart();
    await shared.instance.passTime(1000);
    expect([await repository.runs(), shared.instance.app.db.all("SELECT * FROM webhook_deliveries")]).toEqual([[], []]);
    expect((await repository.get("/api/repos/workflows")).workflows).toHaveLength(1);
    expect(readdirSync(join(shared.instance.root, "cache/reviewos/imports"))).toEqual([]);
  });

  test("issues keep their numbers, dates and authors", async () => {
    expect(await read("/issues/1")).toMatchObject({
      ...{ title: "Broken", state: "closed", state_reason: "not_planned", user: { login: "octo" } },
      ...{ labels: [{ name: "bug", color: "d73a4a" }], assignees: [{ login: "mona" }] },
      ...{ milestone: { number: 7, title: "1.0", closed_issues: 1 }, locked: true, active_lock_reason: "resolved" },
      created_at: expect.stringContaining("2020-01-02T03:04:05"),
    });
    const { issues } = await result.repository.get("/api/repos/issues", { q: 'broken "comment 2" is:closed' });
    expect(issues).toMatchObject([{ number: 1 }]);
    const mona = { login: "mona", id: shared.mona.account.id };
    expect(await read("/issues/1/comments")).toMatchObject([{ body: "Comment 1", user: mona }, { body: "Comment 2" }]);
    expect(await read("/issues/9")).toMatchObject({ user: { login: "ghost" } });
    expect(await read("/issues/6/comments")).toMatchObject([{ body: "Comment 3" }]);
    expect(result.stdout).toContain("Pull request #6 is an issue here");
    expect((await result.repository.post("/api/repos/issues", { title: "Next" })).issue.number).toBe(10);
  });

  test("pull requests keep their diffs, reviews and threads, and follow a push", async () => {
    const { repository } = result;
    expect(await read("/pulls/2")).toMatchObject({ merged: true, merged_by: { login: "mona" }, changed_files: 2 });
    expect(await read("/pulls/4/reviews")).toMatchObject([{ state: "CHANGES_REQUESTED", body: "Not yet" }]);
    const visitor = await repository.caller.browse();
    for (const page of [
      "pulls",
      "issues/9",
      "pull/2",
      "pull/2/files",
      "pull/5",
      "pull/5/files",
      "pull/4",
      "releases",
    ]) {
      expect([page, (await visitor.open(`${repository.path}/${page}`)).status]).toEqual([page, 200]);
    }
    expect((await visitor.open(`${repository.path}/pull/4/files`)).text).toMatch(/Why three\?.*It follows two\./s);

    await repository.git("pull", "--quiet", repository.remote, "topic");
    const sha = await repository.push({ "a.txt": "zero\none\ntwo\nthree\n" }, { ref: "refs/heads/topic" });
    expect((await read("/pulls/4")).head.sha).toBe(sha);
    const [first, outdated, reply] = await read("/pulls/4/comments");
    expect([first.line, outdated.line, reply.in_reply_to_id]).toEqual([4, null, first.id]);
  });

  test("releases have their files", async () => {
    expect(await read("/releases")).toMatchObject([{ tag_name: "v2", draft: true }, { tag_name: "v1" }]);
    const [{ id }] = (await read("/releases/latest")).assets;
    expect(await result.repository.get("/api/repos/releases/assets/download", { asset: id })).toBe("zipped");
  });

  test("no protection is weaker without a word, and the webhook is off", async () => {
    const { repository, stdout } = result;
    expect((await repository.get("/api/repos/branch-protection")).rules).toMatchObject([
      {
        branch: "trunk",
        required_checks: ["test", "lint"],
        required_approvals: 2,
        dismiss_stale_approvals: true,
        require_up_to_date: true,
        require_resolved_threads: true,
        bypass: [],
      },
    ]);
    expect((await repository.get("/api/repos/tag-protection")).rules).toEqual([
      { tag: "v*", restrict_creation: false, bypass: [] },
    ]);
    expect((await repository.get("/api/repos/merge-settings")).settings).toMatchObject({
      allow_merge_commit: true,
      allow_rebase_merge: false,
    });
    expect(stdout).toContain('Those who may bypass the ruleset "Releases" did not come.');
    expect(stdout).toContain("may skip the reviews of trunk on GitHub");
    expect((await repository.get("/api/repos/environments")).environments).toEqual([
      { name: "production", reviewers: ["acme"], wait_minutes: 30, branches: ["trunk", "refs/tags/v*"] },
    ]);
    expect((await repository.get("/api/repos/variables", { environment: "production" })).variables).toMatchObject([
      { name: "REGION", value: "north", overrides: [{ value: "eu" }] },
      { name: "TEAM", value: "a" },
    ]);
    expect((await repository.get("/api/repos/webhooks")).webhooks).toMatchObject([{ events: ["push"], active: false }]);
    for (const words of [
      'without "required_linear_history"',
      'members of "ops"',
      'A reviewer of "production" cannot approve their own run here',
      '"star" will not be sent',
    ]) {
      expect(stdout).toContain(words);
    }
  });

  test("the report says what is left", () => {
    expect(result.stdout).toContain(
      'DEPLOY_KEY in the environment "production" is not set. (.github/workflows/ci.yml:8)',
    );
    expect(result.stdout).toContain("NPM_TOKEN is not set.");
    expect(result.stdout).toContain("No runner answers to gpu.");
    expect(result.stdout).toContain(`compared with 'octo-org/widgets', and is 'acme/${result.repository.name}' here.`);
  });
});

test("a default token that writes comes along, and deploy keys are named", async () => {
  await using host = await startGitHub();
  host.replies["/actions/permissions/workflow"] = { default_workflow_permissions: "write" };
  host.replies["/keys"] = [{ title: "web server" }];
  const { repository, stdout } = await imported(host);
  expect((await repository.get("/api/repos/workflows/settings")).token_in_force).toBe("write");
  expect(stdout).toContain('Deploy keys do not come: "web server".');
});

test("a plan gives the report and moves nothing", async () => {
  await using host = await startGitHub();
  const { stdout } = await importAs(shared.instance.admin, host, ["--plan", "--json"]);
  const { repository, items, notes } = JSON.parse(stdout);
  expect([repository, notes.length]).toEqual(["acme/widgets", 5]);
  expect(items.map(({ topic }) => topic).filter((topic) => topic !== "difference")).toEqual([
    "label",
    "secret",
    "secret",
    "name",
  ]);
  await expect(shared.instance.admin.get("/api/repos/show", { owner: "acme", repo: "widgets" })).rejects.toThrow("404");
});

test("it waits out rate limits, and after a failure carries on without asking twice for what has come", async () => {
  await using host = await startGitHub();
  const exhausted = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.floor(Date.now() / 1000)) };
  const limits = { "/labels": [403, exhausted], "/issues": [429, { "retry-after": "1" }], "/hooks": [502, {}] };
  host.intercept = (path) => {
    const [status, headers] = limits[path] ?? (path === "/pulls/4/reviews" ? [422] : []);
    delete limits[path];
    return status && Response.json({ message: "Not now" }, { status, headers });
  };
  const { repository, again, status, stderr } = await imported(host);
  expect([status, stderr.match(/rate limit has been reached/g).length]).toEqual([1, 2]);
  expect(stderr).toContain("Run this again");

  Object.assign(host, { intercept: () => undefined, requests: [] });
  expect((await again()).stdout).toMatch(/Added to \S+: 1 review\./);
  expect(host.requests).not.toContain("/pulls/2/reviews");
  expect(await reader(repository)("/pulls/4/reviews")).toHaveLength(1);
});

test("somebody who is no administrator claims only their own words, with what their token can read", async () => {
  await using host = await startGitHub();
  host.intercept = (path) =>
    path === "/environments" && Response.json({ message: "Must have admin rights" }, { status: 403 });
  const caller = shared.instance.user("plain");
  expect((await imported(host, { caller, flags: ["--author", "octo=mona"] })).stderr).toContain(
    "Only an administrator",
  );

  const { repository, stdout } = await imported(host, { caller, flags: ["--author", "octo=plain"] });
  expect(stdout).toContain("The environments could not be read");
  expect((await reader(repository)("/issues/1")).user).toMatchObject({ login: "plain", id: caller.account.id });
  expect((await reader(repository)("/issues/1/comments"))[0].user.login).toBe("mona (GitHub)");
  await repository.post("/api/repos/branch-protection/delete", { branch: "trunk" });
  await repository.post("/api/repos/pulls/merge", { number: 5 });
  expect((await reader(repository)("/pulls/5")).merged).toBe(true);
});

test("it refuses a wrong token, a repository in use, and a public home for a private one", async () => {
  await using host = await startGitHub();
  const { admin } = shared.instance;
  expect((await importAs(admin, host, [], "wrong")).stderr).toContain("GitHub does not accept the token");
  expect((await importAs(admin, host, ["--repo", `acme/${(await admin.repository()).name}`])).stderr).toContain(
    "is in use",
  );
  await admin.post("/api/repos", { repo: "open", private: false });
  expect((await importAs(admin, host, ["--repo", "acme/open"])).stderr).toContain("acme/open is public");
});

test("the server takes nothing from a narrow token, or from a pack that is not whole", async () => {
  const repository = await shared.instance.repository();
  const narrow = repository.as(repository.caller.withToken({ scopes: { administration: "write" } }));
  await expect(narrow.post("/api/repos/import/records", {})).rejects.toThrow(
    "403 The token lacks the scope contents:write",
  );

  const sha = await repository.commit({ "new.txt": "unsent" });
  const { stdout: body } = Bun.spawnSync(["git", "pack-objects", "--stdout"], {
    cwd: repository.tree,
    stdin: Buffer.from(`${sha}\n`),
  });
  const headers = { authorization: `Bearer ${repository.caller.token}`, "content-type": "application/octet-stream" };
  const url = `${shared.instance.url}/api/repos/import/pack?owner=acme&repo=${repository.name}`;
  expect((await fetch(url, { method: "POST", headers, body })).status).toBe(422);
  const refs = { "refs/heads/half": sha };
  await expect(repository.post("/api/repos/import/refs", { refs, default_branch: "main" })).rejects.toThrow(
    "has not been sent",
  );
});

test.each([
  ["acme/app.js", "https://api.github.com", "acme/app.js"],
  ["github.com/acme/app", "https://api.github.com", "acme/app"],
  ["git@github.com:acme/app.git", "https://api.github.com", "acme/app"],
  ["https://git.example.com/acme/app.git/", "https://git.example.com/api/v3", "acme/app"],
  ["octocorp@octocorp.ghe.com:acme/app.git", "https://api.octocorp.ghe.com", "acme/app"],
  ["https://octocorp.ghe.com/acme/app", "https://api.octocorp.ghe.com", "acme/app"],
  ["../app", undefined, undefined],
])("%s is read as %s and %s", (source, api, fullName) => {
  expect(parseAddress(source)).toEqual(api && { api, fullName });
});

describe("where GitHub ends a list early", () => {
  const onDay = (day) => `2021-01-${String(day).padStart(2, "0")}T00:00:00Z`;

  /** Twenty comments, two to a day. */
  function withComments(host, editedOn) {
    const [model] = host.replies["/issues/comments"];
    host.replies["/issues/comments"] = Array.from({ length: 20 }, (_, index) => {
      const day = 1 + Math.floor(index / 2);
      const dates = { created_at: onDay(day), updated_at: onDay(editedOn(index) ?? day) };
      return { ...model, id: 100 + index, body: `Comment ${index}`, ...dates };
    });
    return host.replies["/issues/comments"].map(({ body }) => body);
  }

  test.each([
    ["by refusing a page", false, () => undefined],
    ["without a word", true, () => undefined],
    ["and old comments that were edited fill it", true, (index) => (index < 8 ? 30 - index : undefined)],
  ])("%s, every comment comes, in order", async (_name, isSilent, editedOn) => {
    await using host = await startGitHub();
    host.limit = { items: 6, isSilent };
    const bodies = withComments(host, editedOn);
    const { repository, status } = await imported(host);
    expect([status, (await reader(repository)("/issues/1/comments")).map(({ body }) => body)]).toEqual([0, bodies]);
  });

  test("comments that no query can reach are told of", async () => {
    await using host = await startGitHub();
    host.limit = { items: 6 };
    withComments(host, () => 30);
    expect(await imported(host)).toMatchObject({ status: 0, stdout: expect.stringContaining("some did not come") });
  });

  test("issues, pull requests and releases all come", async () => {
    await using host = await startGitHub();
    const { replies } = host;
    host.limit = { items: 2 };
    for (const issue of replies["/issues"]) issue.created_at = issue.updated_at = onDay(issue.number);
    replies["/pulls/comments"] = [];
    replies["/issues/comments"] = [];
    for (const pull of replies["/pulls"]) replies[`/pulls/${pull.number}`] = pull;
    const [draft, first] = replies["/releases"];
    replies["/releases"] = [{ ...draft, id: 43, tag_name: "v3" }, draft, first];
    replies["/releases/tags/v1"] = first;
    const read = reader((await imported(host)).repository);
    expect((await read("/issues?state=all")).map(({ number }) => number).sort()).toEqual([1, 2, 4, 5, 6, 9]);
    expect(await read("/releases")).toHaveLength(3);
  });
});

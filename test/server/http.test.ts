// What holds through every door.
import { beforeAll, expect, test } from "bun:test";
import { createSignInLink } from "../../src/accounts/sessions.ts";
import { Project } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";

const shared = sharedInstance();
let project;
beforeAll(async () => {
  project = await Project.create(shared.instance, { "a b/100%.txt": "text\n" }, { name: "shop", isPrivate: false });
  await project.change("feature/status", { "b.txt": "b\n" });
  await project.post("/api/repos/labels", { name: "area/100%2F" });
});

const send = (path, init) => fetch(shared.instance.url + path, { redirect: "manual", ...init });

test.each([
  "/healthz",
  "/acme/shop",
  "/acme/shop/issues",
  "/acme/shop/blob/main/a%20b/100%25.txt",
  "/api/repos/show?owner=acme&repo=shop",
  "/api/v3/repos/acme/shop",
  "/api/v3/repos/acme/shop/labels/area%2F100%252F",
  "/api/v3/repos/acme/shop/branches/feature/status",
  "/acme/shop.git/info/refs?service=git-upload-pack",
])("%s answers a HEAD and a trailing slash as it does a GET", async (path) => {
  const [plain, head, slashed] = await Promise.all([
    send(path),
    send(path, { method: "HEAD" }),
    send(path.replace(/\?|$/, "/$&")),
  ]);
  const answers = [plain, head, slashed].map(({ status, headers }) => [status, headers.get("content-type")]);
  expect(answers).toEqual(Array(3).fill([200, plain.headers.get("content-type")]));
  expect([await head.text(), head.headers.has("content-length")]).toEqual(["", true]);
});

test("a HEAD of a stream that never ends is answered", async () => {
  const { status, headers } = await send("/acme/shop/runs", {
    method: "HEAD",
    headers: { accept: "text/event-stream" },
  });
  expect([status, headers.get("content-type")]).toEqual([200, "text/event-stream"]);
});

test("a HEAD does not use up a sign-in link", async () => {
  const link = createSignInLink(shared.instance.app, shared.instance.admin.account);
  expect((await fetch(link, { method: "HEAD" })).headers.has("set-cookie")).toBe(false);
  expect((await fetch(link, { redirect: "manual" })).headers.has("set-cookie")).toBe(true);
});

test("a ref with slashes can stand in the middle of a GitHub route", async () => {
  const { sha, state } = await (await send("/api/v3/repos/acme/shop/commits/feature/status/status")).json();
  expect([sha, state]).toEqual([await project.tip("refs/heads/feature/status"), "pending"]);
});

test.each([
  ["GET", "/api/repos/issuez", 404, "There is no route GET /api/repos/issuez"],
  ["DELETE", "/api/repos/issues", 404, "There is no route DELETE"],
  ["GET", "/api/v3/user/runs", 404, "has no endpoint GET /api/v3/user/runs"],
  ["POST", "/twirp/other", 404, "bad_route"],
  ["PUT", "/acme/shop", 404, "There is no page at this address"],
  ["OPTIONS", "/acme/shop", 404, "There is no page at this address"],
  ["GET", "/acme/%zz", 404, "There is no repository acme/%zz"],
  ["POST", "/api/user/password", 401, "Sign in"],
  ["POST", "/api/runner/claim", 426, "runner protocol"],
])("%s %s is refused in its door's words, which do not repeat the body", async (method, path, status, words) => {
  const answer = await send(path, { method, body: method === "GET" ? undefined : '{"password":["hunter2"]}' });
  const text = await answer.text();
  expect([answer.status, text.includes(words), text.includes("hunter2")]).toEqual([status, true, false]);
});

test.each(["x", "ci", "git", "a:1"])("a server that is reached as %s serves the same addresses", async (host) => {
  const paths = ["/acme/shop/issues", "/api/repos/show?owner=acme&repo=shop", "/api/v3/repos/acme/shop", "/healthz"];
  const answers = await Promise.all(paths.map((path) => send(path, { headers: { host } })));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
});

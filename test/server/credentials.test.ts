import { describe, expect, test } from "bun:test";
import { sharedInstance } from "../support/scene.ts";
import { Visitor } from "../support/visitor.ts";

const shared = sharedInstance();
const DAY = 86_400_000;

describe("a token", () => {
  test.each([
    ["actions:read", "/api/repos/workflow-runs", 200],
    ["contents:admin", "/api/repos/workflow-runs", 403],
    ["actions:admin", "/api/repos/workflow-runs/log", 403],
    ["actions_logs:read", "/api/repos/workflow-runs/log", 404],
    ["actions_logs:admin", "/api/repos/workflow-runs", 403],
    ["contents:admin", "/api/instance/fleet", 403],
    ["fleet:read", "/api/instance/fleet", 200],
  ])("with %s asking for %s gets %d", async (scope, path, status) => {
    const { instance } = shared;
    const { name } = await instance.repository();
    const caller = instance.admin.withToken({ scopes: Object.fromEntries([scope.split(":")]) });
    expect((await caller.request("GET", path, { owner: "acme", repo: name, job: 9999 })).status).toBe(status);
  });

  test("is stored only as a hash, and ends at its expiry or when it is revoked", async () => {
    const { instance } = shared;
    const user = instance.user("holder");
    const [brief, lasting] = [1, undefined].map((days) => user.withToken({ scopes: {}, days }));
    expect(JSON.stringify(instance.app.db.all("SELECT * FROM tokens"))).not.toContain(brief.token.slice(4));
    expect((await brief.get("/api/user")).user.name).toBe("holder");

    instance.skipTime(DAY);
    await expect(brief.get("/api/user")).rejects.toThrow("401 The token has expired");
    await user.post("/api/user/tokens/revoke", { token_id: (await user.get("/api/user/tokens")).tokens[0].id });
    await expect(lasting.get("/api/user")).rejects.toThrow("401");
  });
});

describe("a session", () => {
  test("starts with the right password, and ends at sign-out", async () => {
    await shared.instance.user("member").post("/api/user/password", { password: "a long enough password" });
    const visitor = new Visitor(shared.instance.url);
    await visitor.open("/settings/tokens");
    expect((await visitor.press("Sign in", { name: "member", password: "wrong" })).status).toBe(401);
    expect((await visitor.press("Sign in", { password: "a long enough password" })).path).toBe("/settings/tokens");

    const cookies = new Map(visitor.cookies);
    await visitor.press("Sign out");
    visitor.cookies = cookies;
    expect((await visitor.open("/settings/tokens")).path).toStartWith("/sign-in");
  });

  test.each([
    ["its own page", {}, {}, 200],
    ["a page without the form's token", { _csrf: "guess" }, {}, 403],
    ["another site", {}, { "sec-fetch-site": "cross-site" }, 403],
    ["another origin", {}, { origin: "https://elsewhere.example" }, 403],
  ])("a form from %s is answered as it should be", async (_name, fields, headers, status) => {
    const visitor = await shared.instance.admin.browse();
    const { document } = await visitor.open("/settings/tokens");
    const _csrf = document.querySelector("[name=_csrf]").value;
    const body = new URLSearchParams({ _form: "create", _csrf, name: "new", "scopes.contents": "read", ...fields });
    expect((await visitor.open("/settings/tokens", { method: "POST", body, headers })).status).toBe(status);
  });

  test("does not reach the API", async () => {
    expect((await (await shared.instance.admin.browse()).open("/api/user")).status).toBe(401);
  });
});

import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { createHmac } from "node:crypto";
import { Secret } from "otpauth";
import { HOUR, MINUTE, SECOND } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { startMailbox } from "../support/mailbox.ts";
import { until } from "../support/shell.ts";
import { Visitor } from "../support/visitor.ts";

const PASSWORD = "correct horse battery";

let instance;
let mailbox;
beforeAll(async () => {
  mailbox = await startMailbox();
  instance = await Instance.start({ smtp_url: mailbox.url, behind_proxy: true });
});
afterAll(() => Promise.all([instance.stop(), mailbox.stop()]));

async function userWithPassword() {
  const user = instance.user(instance.uniqueName("user"));
  await user.post("/api/user/password", { password: PASSWORD });
  return user;
}

async function signIn(name, password = PASSWORD, forwardedFor = "192.0.2.1") {
  const visitor = new Visitor(instance.url);
  const body = new URLSearchParams({ _form: "sign-in", name, password });
  await visitor.open("/sign-in?next=/settings", { method: "POST", body, headers: { "x-forwarded-for": forwardedFor } });
  return visitor;
}

async function isSignedIn(visitor) {
  return (await visitor.open("/settings")).path === "/settings";
}

async function mailedLink(address) {
  const { text } = await until("the mail", () => mailbox.messages.find(({ to }) => to.includes(address)));
  return /http:\S+\/rvl_\w+/.exec(text)[0];
}

test("ten wrong passwords shut one address out for fifteen minutes, and nobody else", async () => {
  const { name } = await userWithPassword();
  const burst = Array.from({ length: 12 }, (_, index) => signIn(name, "wrong", `192.0.2.${index}, 192.0.2.200`));
  const statuses = (await Promise.all(burst)).map(({ page }) => page.status).sort();
  expect(statuses).toEqual([...Array(10).fill(401), 429, 429]);
  expect((await signIn(name.toUpperCase(), PASSWORD, "192.0.2.200")).page.text).toContain("again in 15 minutes");
  expect((await signIn(name, PASSWORD, "192.0.2.201")).page.path).toBe("/settings");
  instance.skipTime(15 * MINUTE);
  expect((await signIn(name, PASSWORD, "192.0.2.200")).page.path).toBe("/settings");
});

test("changing a password needs the old one, and signs out every other browser", async () => {
  const user = await userWithPassword();
  const here = await user.browse();
  const elsewhere = await user.browse();
  await here.open("/settings");
  const change = (current_password) => here.press("Set the password", { current_password, password: "a newer one!" });
  expect((await change("")).text).toContain("The current password is wrong");
  expect((await change(PASSWORD)).text).toContain("Your password is set");
  expect([await isSignedIn(here), await isSignedIn(elsewhere)]).toEqual([true, false]);
});

test("a mailed link resets a password once, and the page does not say which names exist", async () => {
  const user = await userWithPassword();
  await user.post("/api/user/email", { email: "forgetful@example.com", current_password: PASSWORD });
  const before = await user.browse();
  const visitor = new Visitor(instance.url);
  await visitor.open("/reset-password");
  const forNobody = await visitor.press("Mail me a link", { name: "nobody" });
  expect((await visitor.press("Mail me a link", { name: user.name })).html).toBe(forNobody.html);

  const link = await mailedLink("forgetful@example.com");
  await visitor.open(link);
  expect((await visitor.press("Set the password", { password: "short" })).status).toBe(422);
  await visitor.press("Set the password", { password: "remembered this time" });
  expect([await isSignedIn(visitor), await isSignedIn(before)]).toEqual([true, false]);
  expect((await visitor.open(link)).status).toBe(410);
  expect((await signIn(user.name)).page.status).toBe(401);
});

test("a reset link lasts an hour", async () => {
  const { name } = instance.user("late");
  const { link } = await instance.admin.post("/api/instance/users/reset-link", { user: name });
  expect((await fetch(link)).status).toBe(200);
  instance.skipTime(HOUR);
  expect((await fetch(link)).status).toBe(410);
});

test("a reset link ends when whoever made it stops being an administrator", async () => {
  const maker = instance.user("leaver", { isAdmin: true });
  const { link } = await maker.post("/api/instance/users/reset-link", { user: instance.admin.name });
  await instance.admin.post("/api/instance/users/update", { user: maker.name, admin: false });
  expect((await fetch(link)).status).toBe(410);
});

test("an invitation makes one user, and survives a name that is taken", async () => {
  const administrator = await instance.admin.browse();
  await administrator.open("/instance/users");
  expect((await administrator.press("Invite", { email: "new@example.com" })).text).toContain("has been mailed");
  const link = await mailedLink("new@example.com");
  const newcomer = new Visitor(instance.url);
  await newcomer.open(link);
  expect((await newcomer.press("Join", { name: "ACME", password: PASSWORD })).text).toContain("is taken");
  await newcomer.press("Join", { name: "newcomer", password: PASSWORD });
  expect(await isSignedIn(newcomer)).toBe(true);
  expect((await fetch(link)).status).toBe(410);
  const { users } = await instance.admin.get("/api/instance/users", { q: "newcomer" });
  expect(users.find(({ name }) => name === "newcomer").email).toBe("new@example.com");
});

test("an invitation outlives its sender's password and address, but not their standing", async () => {
  const sender = instance.user("sender", { isAdmin: true });
  const { link } = await sender.post("/api/instance/invitations", { email: "guest@example.com" });
  await sender.post("/api/user/email", { email: "sender@example.com" });
  await sender.post("/api/user/password", { password: PASSWORD });
  expect((await fetch(link)).status).toBe(200);
  await instance.admin.post("/api/instance/users/update", { user: "sender", admin: false });
  expect((await fetch(link)).status).toBe(410);
});

test("a disabled user's session, token and password all stop, and the last administrator stays", async () => {
  const user = await userWithPassword();
  const session = await user.browse();
  const administrator = await instance.admin.browse();
  expect((await session.open("/instance/users")).status).toBe(403);
  await administrator.open(`/instance/users?q=${user.name}`);
  await administrator.press("Disable");
  expect(await isSignedIn(session)).toBe(false);
  await expect(user.get("/api/user")).rejects.toThrow("401");
  expect((await signIn(user.name)).page.text).toContain("has been disabled");
  await administrator.press("Enable");
  expect((await user.get("/api/user")).user.name).toBe(user.name);

  const demotion = instance.admin.post("/api/instance/users/update", { user: "acme", admin: false });
  await expect(demotion).rejects.toThrow("409 acme is the only administrator");
});

describe("a second factor", () => {
  /** RFC 6238, worked out here so that the library is not checked against itself. */
  function codeNow(secret) {
    const counter = Buffer.alloc(8);
    counter.writeBigUInt64BE(BigInt(Math.floor(instance.app.now() / 30_000)));
    const mac = createHmac("sha1", Secret.fromBase32(secret).bytes).update(counter).digest();
    return String((mac.readUInt32BE(mac[19] & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
  }

  async function enrolled() {
    const user = await userWithPassword();
    const visitor = await user.browse();
    await visitor.open("/settings");
    const { document } = await visitor.press("Set it up", { current_password: PASSWORD });
    const secret = document.querySelector("#second-factor .code").textContent;
    const done = await visitor.press("Turn it on", { code: codeNow(secret) });
    expect(done.html).not.toContain(secret);
    instance.skipTime(30 * SECOND);
    return { user, secret, recoveryCodes: done.document.querySelector("pre").textContent.split("\n") };
  }

  async function enter(name, code) {
    return (await (await signIn(name)).press("Sign in", { code })).path;
  }

  test("is asked for after the password, and no code works twice", async () => {
    const { user, secret, recoveryCodes } = await enrolled();
    expect(await isSignedIn(await signIn(user.name))).toBe(false);
    for (const code of [codeNow(secret), recoveryCodes[0].toUpperCase()]) {
      expect(await enter(user.name, code)).toBe("/settings");
      expect(await enter(user.name, code)).toStartWith("/sign-in/second-factor");
    }
  });

  test("is not skipped by a sign-in link or a password reset, until an administrator removes it", async () => {
    const { user } = await enrolled();
    expect(await isSignedIn(await user.browse())).toBe(false);
    const visitor = new Visitor(instance.url);
    await visitor.open((await instance.admin.post("/api/instance/users/reset-link", { user: user.name })).link);
    expect((await visitor.press("Set the password", { password: PASSWORD })).text).toContain("Confirm that you are");
    await expect(user.post("/api/user/second-factor/remove")).rejects.toThrow("403");
    await instance.admin.post("/api/instance/users/remove-second-factor", { user: user.name });
    expect(await isSignedIn(await user.browse())).toBe(true);
  });

  test("takes ten wrong codes, and then not even the right one", async () => {
    const { user, secret } = await enrolled();
    const visitor = await signIn(user.name);
    for (let index = 0; index < 10; index++) expect((await visitor.press("Sign in", { code: "é" })).status).toBe(403);
    expect((await visitor.press("Sign in", { code: codeNow(secret) })).status).toBe(429);
    const { entries } = await instance.admin.get("/api/instance/audit", { verb: "user.sign_in_failed" });
    expect(entries[0].detail).toMatchObject({ user: user.name, reason: "second factor", tries: 10 });
  });
});

import { afterAll, beforeAll, expect, test } from "bun:test";
import { generateKeyPair } from "jose";
import { Instance } from "../support/instance.ts";
import { Visitor } from "../support/visitor.ts";
import { CLIENT, startProvider } from "./provider.ts";

let instance;
let provider;
beforeAll(async () => {
  provider = await startProvider();
  instance = await Instance.start({ sso_issuer: provider.url, ...CLIENT, sso_creates_users: true });
});
afterAll(() => Promise.all([instance.stop(), provider.stop()]));

function follow(visitor) {
  return visitor.open(visitor.page.document.querySelector('a[href^="/sign-in/sso"]').getAttribute("href"));
}

async function signInAs(claims, { server = instance, signingKey, userInfo } = {}) {
  Object.assign(provider, { claims, signingKey, userInfo });
  const visitor = new Visitor(server.url);
  await visitor.open("/settings");
  return follow(visitor);
}

const nameOn = ({ document }) => document.querySelector(".account-menu a:nth-of-type(3)").textContent;

test("a first sign-in creates the user, who is known by their subject from then on", async () => {
  const claims = { sub: "1", preferred_username: "first.last@corp", email: "first@example.com", email_verified: true };
  const first = await signInAs(claims);
  expect([first.path, nameOn(first)]).toEqual(["/settings", "first-last"]);
  expect(first.html).toContain("first@example.com");
  expect(nameOn(await signInAs({ sub: "1", preferred_username: "renamed" }))).toBe("first-last");
});

test.each([
  ["Émile.Côté", "Emile-Cote"],
  ["_service", "service"],
])("%s at the provider is %s here", async (preferred_username, name) => {
  expect(nameOn(await signInAs({ sub: name, preferred_username }))).toBe(name);
});

test.each([
  ["has the name of a user here", { preferred_username: "acme" }, 'The name "acme" is taken'],
  ["is for another client", { aud: "other" }, '"aud"'],
  ["is from another issuer", { iss: "https://other.invalid" }, '"iss"'],
  ["has expired", { exp: 1 }, '"exp"'],
  ["is from another sign-in", { nonce: "old" }, '"nonce"'],
  ["names nobody", { sub: "" }, "names nobody"],
])("a token that %s signs nobody in", async (_name, claims, message) => {
  const page = await signInAs({ sub: "2", ...claims });
  expect(page.text).toContain(message);
  expect(nameOn(page)).toBe("Sign in");
});

test("a name and a mail address that the token leaves out are read from UserInfo", async () => {
  const userInfo = { preferred_username: "terse", email: "terse@example.com", email_verified: true };
  const page = await signInAs({ sub: "4" }, { userInfo });
  expect([nameOn(page), page.html.includes("terse@example.com")]).toEqual(["terse", true]);
});

test("UserInfo does not vouch for another address that the token gives", async () => {
  const userInfo = { preferred_username: "unproven", email_verified: true };
  const page = await signInAs({ sub: "5", email: "unproven@example.com" }, { userInfo });
  expect([nameOn(page), page.html.includes("unproven@example.com")]).toEqual(["unproven", false]);
});

test("UserInfo about somebody else signs nobody in", async () => {
  const page = await signInAs({ sub: "6" }, { userInfo: { sub: "7", preferred_username: "other" } });
  expect([nameOn(page), page.text]).toEqual(["Sign in", expect.stringContaining('"sub"')]);
});

test.each([
  ["secret", () => ({ sso_client_secret: "wrong" }), "invalid_grant"],
  ["issuer", () => ({ sso_issuer: `${provider.url}/elsewhere` }), "(404)"],
])("a wrong %s is reported with the provider's answer", async (_name, settings, message) => {
  await using server = await Instance.start({ sso_issuer: provider.url, ...CLIENT, ...settings() });
  expect((await signInAs({ sub: "1" }, { server })).text).toContain(message);
});

test("a token signed with another key signs nobody in", async () => {
  const { privateKey } = await generateKeyPair("RS256");
  expect((await signInAs({ sub: "2" }, { signingKey: privateKey })).text).toContain("signature verification failed");
});

test("a sign-in cannot be finished in another browser", async () => {
  const next = async (url) => (await fetch(url, { redirect: "manual" })).headers.get("location");
  const callback = await next(await next(`${instance.url}/sign-in/sso`));
  expect((await new Visitor(instance.url).open(callback)).text).toContain("begun in another browser");
});

test("by default only an identity that a user has connected gets in", async () => {
  await using server = await Instance.start({ sso_issuer: provider.url, ...CLIENT });
  expect((await signInAs({ sub: "3" }, { server })).text).toContain("No user here has that identity");
  const visitor = await server.user("connected").browse();
  expect((await visitor.open("/sign-in/sso?connect=guessed")).status).toBe(403);
  await visitor.open("/settings");
  expect((await follow(visitor)).text).toContain("You are connected");
  expect(nameOn(await signInAs({ sub: "3" }, { server }))).toBe("connected");
  expect((await visitor.press("Disconnect")).text).toContain("Set a password first");
});

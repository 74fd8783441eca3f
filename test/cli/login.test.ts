import { expect, test } from "bun:test";
import { mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { sharedInstance } from "../support/scene.ts";
import { sh } from "../support/shell.ts";
import { Person } from "./terminal.ts";

const shared = sharedInstance({}, (instance) => instance.repository({ name: "shop" }));

function newcomer() {
  const home = join(shared.instance.root, shared.instance.uniqueName("home"));
  mkdirSync(home);
  return new Person(home);
}

async function loggedIn() {
  const person = newcomer();
  await person.runs(`login ${shared.instance.url}/`, { input: `\uFEFF${shared.instance.admin.token}\r\n` });
  return person;
}

async function checkoutOf(person, remotes) {
  await sh(["git", "init", "--quiet", person.cwd]);
  for (const remote of Object.entries(remotes)) await sh(["git", "remote", "add", ...remote], { cwd: person.cwd });
  return person;
}

test("a login is checked, kept from other users, listed and forgotten", async () => {
  const { url } = shared.instance;
  const person = await loggedIn();
  expect(statSync(join(person.root, "config/reviewos/logins.json")).mode & 0o777).toBe(0o600);
  expect((await person.tries(`login ${url}`, { input: "rvo_wrong" })).stderr).toContain("The token is not valid");
  expect(await person.reads("whoami")).toEqual({ logins: [{ url, user: "acme", problem: null }] });
  await person.runs("logout");
  expect(await person.tries("whoami")).toMatchObject({ status: 1, stdout: expect.stringContaining("not logged in") });
});

test("on a terminal the token is asked for, and not shown", async () => {
  const { url, admin } = shared.instance;
  const screen = await newcomer().sees(`login ${url}`, { typed: admin.token });
  expect(screen).toContain(`Logged in to ${url} as acme`);
  expect(screen).not.toContain(admin.token);
});

test.each([
  ["over HTTP", (url) => ({ origin: `${url}/acme/shop.git` })],
  ["with a last slash", (url) => ({ origin: `${url}/acme/shop/` })],
  ["over SSH", () => ({ origin: "ssh://git@127.0.0.1:2222/acme/shop.git" })],
  ["in scp's form", () => ({ origin: "git@127.0.0.1:acme/shop.git" })],
  ["beside an origin elsewhere", (url) => ({ origin: "/srv/git/other.git", ci: `${url}/acme/shop` })],
])("the repository comes from a remote %s", async (_name, remotes) => {
  const person = await checkoutOf(await loggedIn(), remotes(shared.instance.url));
  expect((await person.reads("repo view")).repository.name).toBe("shop");
});

test("a token goes only to its own server, wherever a remote points", async () => {
  const seen = [];
  const fetch = (request) => new Response(String(seen.push(request.headers.get("authorization"))), { status: 404 });
  using other = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  const person = await checkoutOf(await loggedIn(), { reviewos: `${other.url}acme/shop.git` });
  const { stderr } = await person.tries("ci runs", { env: { REVIEWOS_TOKEN: shared.instance.admin.token } });
  expect(stderr).toContain("not as reviewos does");
  expect(seen).toEqual([null]);
});

test("a typed token is never swapped for the one in a remote's address", async () => {
  const { url, admin } = shared.instance;
  const person = await checkoutOf(newcomer(), {
    origin: `${url.replace("//", `//admin:${admin.token}@`)}/acme/shop.git`,
  });
  expect((await person.tries("ci runs --token rvo_mine")).stderr).toContain(`add --url ${url}`);
});

test("a wrong token, a wrong repository and a server that is down are three sentences", async () => {
  const person = await loggedIn();
  const gone = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const { origin } = gone.url;
  await gone.stop(true);
  const flags = ["-R acme/shop --token rvo_wrong", "-R acme/shpo", `-R acme/shop --url ${origin}`, "-R shop"];
  const outcomes = await Promise.all(flags.map((each) => person.tries(`ci runs ${each}`)));
  expect(outcomes.map(({ status, stderr }) => `${status} ${stderr}`)).toEqual([
    expect.stringMatching(/^1 reviewos: The token is not valid\..* reviewos login http/),
    "1 reviewos: There is no repository acme/shpo, or you do not have access to it.\n",
    `1 reviewos: Cannot reach ${origin}. Is the server running, and is that its address?\n`,
    '2 reviewos: "shop" is not written as owner/name.\n',
  ]);
});

test("a clone pushes with the login, and holds no token", async () => {
  const person = await loggedIn();
  await person.runs("repo clone acme/shop");
  const options = { cwd: join(person.cwd, "shop"), env: person.env };
  await sh(["git", "push", "--quiet", "origin", "HEAD:refs/heads/copy"], options);
  expect(await sh(["git", "ls-remote", "origin", "copy"], options)).toContain("refs/heads/copy");
  expect(readFileSync(join(options.cwd, ".git/config"), "utf8")).not.toContain("rvo_");
});

// An app's whole life, from the pages and from the command line.
import { expect, test } from "bun:test";
import { join } from "node:path";
import ssh2 from "ssh2";
import { Person } from "../cli/terminal.ts";
import { sharedInstance } from "../support/scene.ts";

const shared = sharedInstance();

test("on the pages, an installer agrees only to what they were shown", async () => {
  const { instance } = shared;
  const [maker, installer] = [instance.user("maker"), instance.user("installer")];
  const { name } = await installer.repository();
  const making = await maker.browse();
  await making.open("/settings/apps");
  await making.press("Create the app", { name: "helper", public: "true", issues: "write" });
  const shown = await making.press("Make a key");
  expect([shown.text.includes("BEGIN RSA PRIVATE KEY"), shown.headers.get("cache-control")]).toEqual([
    true,
    "no-store",
  ]);
  expect((await making.open("/settings/apps/helper")).text).not.toContain("PRIVATE KEY");

  const installing = await installer.browse();
  const profile = await installing.open("/helper[bot]");
  await installing.open(profile.document.querySelector("main a.button").getAttribute("href"));
  await making.press("Save", { contents: "write" });
  expect((await installing.press("Install", { repositories: name })).text).toContain("It asks for more");
  const held = async () => (await installer.get("/api/installations", { owner: "installer" })).installations[0];
  expect(await held()).toMatchObject({ requested: { contents: "write" }, repositories: [name] });
  await installing.press("Agree");
  expect((await held()).permissions).toEqual({ contents: "write", issues: "write", metadata: "read" });
  expect((await installing.open(`/installer/${name}/settings/keys`)).text).toContain("helper");
});

test("from the command line", async () => {
  const { instance } = shared;
  const { name } = await instance.repository();
  const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: instance.admin.token, REVIEWOS_REPOSITORY: `acme/${name}` };
  const run = (line) => new Person(instance.root).runs(line, { env });

  expect(await run("app create releaser -p contents=write")).toContain("releaser[bot]");
  expect(await run("app create-key releaser")).toStartWith("-----BEGIN RSA PRIVATE KEY-----");
  await run(`app install releaser ${name}`);
  await run("app edit releaser -p issues=write");
  expect(await run("app view releaser")).toMatch(/key \d+ +SHA256:.*on acme .*asks for issues=write/s);
  expect(await run("app install releaser -p issues=write")).toContain(`${name}  contents=write issues=write`);

  const file = join(instance.root, "web.pub");
  await Bun.write(file, ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256, comment: "web" }).public);
  expect(await run(`deploy-key add ${file}`)).toMatch(/web +read-only/);
  await run("workflow default-token write --owner acme");
  expect(await run("workflow default-token")).toStartWith("write");
});

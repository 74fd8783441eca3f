import { afterAll, beforeAll, expect, test } from "bun:test";
import { DAY } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";

let instance;
let founder;
let member;
let stranger;
beforeAll(async () => {
  instance = await Instance.start();
  [founder, member, stranger] = ["founder", "member", "stranger"].map((name) => instance.user(name));
});
afterAll(() => instance.stop());

async function organisationWithMember() {
  const organisation = instance.uniqueName("org");
  await founder.post("/api/organisations", { organisation });
  await founder.post("/api/organisations/invitations", { organisation, user: "member" });
  await member.post("/api/user/invitations/answer", { organisation, accept: true });
  return organisation;
}

test("through the pages: found, invite, accept, form a team, give it a role, and leave", async () => {
  const owner = await founder.browse();
  const invited = await member.browse();
  await owner.open("/settings/organisations");
  await owner.press("Create the organisation", { organisation: "guild" });
  await owner.press("Invite", { user: "member" });
  expect((await invited.open("/")).text).toContain("founder has invited you to guild");
  await invited.open("/settings/organisations");
  await invited.press("Accept");

  const repository = await founder.repository({ owner: "guild", name: "tools" });
  expect((await invited.open("/guild")).text).not.toContain("guild/tools");
  await owner.open("/organisations/guild/teams");
  await owner.press("Create the team", { team: "builders" });
  await owner.press("Add", { user: "member" });
  await owner.open("/guild/tools/settings/access");
  await owner.press("Set the team's role", { team: "builders", role: "write" });
  expect((await invited.open("/guild")).text).toContain("guild/tools");
  expect((await repository.as(member).tryPush("HEAD:refs/heads/topic")).status).toBe(0);

  await invited.open("/settings/organisations");
  await invited.press("Leave");
  expect((await invited.open("/guild/tools")).status).toBe(404);
});

test.each([
  ["invitations", { user: "stranger" }],
  ["members/update", { user: "member", role: "owner" }],
  ["members/remove", { user: "founder" }],
  ["teams", { team: "mine" }],
  ["teams/members", { team: "mine", user: "member" }],
])("%s is for owners, and hidden from strangers", async (route, fields) => {
  const request = [`/api/organisations/${route}`, { organisation: await organisationWithMember(), ...fields }];
  await expect(member.post(...request)).rejects.toThrow("403 Only an owner");
  await expect(stranger.post(...request)).rejects.toThrow("404");
});

test("an organisation keeps an owner", async () => {
  const organisation = await organisationWithMember();
  const leave = () => founder.post("/api/organisations/members/remove", { organisation, user: "founder" });
  await expect(leave()).rejects.toThrow("409 founder is the only owner");
  await founder.post("/api/organisations/members/update", { organisation, user: "member", role: "owner" });
  await leave();
  const { members } = (await member.get("/api/organisations/show", { organisation })).organisation;
  expect(members).toEqual([{ name: "member", role: "owner" }]);
});

test("nobody joins without an invitation that is still open", async () => {
  const organisation = await organisationWithMember();
  const accept = () => stranger.post("/api/user/invitations/answer", { organisation, accept: true });
  await expect(accept()).rejects.toThrow("404");
  await founder.post("/api/organisations/invitations", { organisation, user: "stranger" });
  instance.skipTime(7 * DAY);
  await expect(accept()).rejects.toThrow("may have expired");
});

test("a profile shows a stranger only what is public", async () => {
  const owner = await organisationWithMember();
  await founder.repository({ owner, name: "open", isPrivate: false });
  await founder.repository({ owner, name: "closed" });
  const { text } = await (await instance.anonymous.browse()).open(`/${owner}`);
  expect(text).toContain(`${owner}/open`);
  expect(text).not.toMatch(/closed|Members/);
});

test("through the pages: fork, rename, archive and delete", async () => {
  const { path, name } = await founder.repository({ isPrivate: false });
  const visitor = await stranger.browse();
  await visitor.open(`${path}/fork`);
  expect((await visitor.press("Create the fork")).text).toContain(`forked from founder/${name}`);
  await visitor.open(`/stranger/${name}/settings`);
  expect((await visitor.press("Rename", { name: "mine" })).path).toBe("/stranger/mine/settings");
  expect((await visitor.press("Archive")).text).toContain("Unarchive");
  expect((await visitor.press("Delete", { confirm: "mine" })).status).toBe(422);
  await visitor.press("Delete", { confirm: "stranger/mine" });
  expect((await visitor.open("/stranger/mine")).status).toBe(404);
});

// Owners to move repositories between. None of them is an administrator of the instance.
import { Project } from "../support/project.ts";

export async function organisationOf(founder) {
  const organisation = founder.instance.uniqueName("org");
  await founder.post("/api/organisations", { organisation });
  return organisation;
}

export function newUser(instance, prefix = "user") {
  return instance.user(instance.uniqueName(prefix));
}

/** A private repository of `from`, and another organisation, `to`. The same user owns both. */
export async function betweenOrganisations(instance, files, options = {}) {
  const founder = newUser(instance, "founder");
  const [from, to] = [await organisationOf(founder), await organisationOf(founder)];
  return { founder, from, to, project: await projectOf(founder, from, files, options) };
}

export async function projectOf(caller, owner, files, options = {}) {
  const { name, tree } = await caller.repository({ owner, ...options });
  const project = new Project(caller, owner, name, tree);
  if (files) await project.push(files);
  return project;
}

/** Returns it at its new address. */
export async function transfer(project, to, fields) {
  const { owner, name } = (await project.post("/api/repos/transfer", { to, ...fields })).repository;
  return new Project(project.caller, owner, name, project.tree);
}

/** A new user, who can write to the project through its organisation's team "crew". */
export async function crewMember(project) {
  const { caller, instance, owner: organisation } = project;
  const member = newUser(instance, "member");
  await caller.post("/api/organisations/invitations", { organisation, user: member.name });
  await member.post("/api/user/invitations/answer", { organisation, accept: true });
  await caller.post("/api/organisations/teams", { organisation, team: "crew" });
  await caller.post("/api/organisations/teams/members", { organisation, team: "crew", user: member.name });
  await project.post("/api/repos/teams", { team: "crew", role: "write" });
  return member;
}

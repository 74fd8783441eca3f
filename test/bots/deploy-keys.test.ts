import { describe, expect, test } from "bun:test";
import { sshUser } from "../repositories/ssh-user.ts";
import { octokitFor, statusOf } from "../support/octokit.ts";
import { Project, WORKFLOW, workflow } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";
import { lacks } from "../support/shell.ts";

describe.skipIf(lacks("ssh", "ssh-keygen"))("a deploy key", () => {
  const shared = sharedInstance({ ssh_listen: "127.0.0.1:0" });

  async function withKey(fields) {
    const project = await Project.create(shared.instance);
    const key = await sshUser(project.caller, { isAdded: false });
    const { repos } = octokitFor(project);
    const { data } = await repos.createDeployKey({ key: key.publicKey, ...fields });
    const git = (command, repository, ...rest) => key.git(project.tree, command, key.remote(repository), ...rest);
    return { project, key, repos, added: data, git };
  }

  test("reads its own repository and nothing more, until it is deleted", async () => {
    const { project, key, repos, added, git } = await withKey();
    const other = await shared.instance.repository();
    expect(added).toMatchObject({ title: "laptop", read_only: true });
    expect((await git("fetch", project, "main")).status).toBe(0);
    expect((await git("fetch", other, "main")).stderr).toContain("There is no repository");
    expect((await git("push", project, "main:topic")).stderr).toContain("This deploy key is read-only.");
    expect((await key.ssh("git-lfs-authenticate", project.path, "upload")).status).not.toBe(0);

    const { href, header } = JSON.parse((await key.ssh("git-lfs-authenticate", project.path, "download")).stdout);
    const body = JSON.stringify({ operation: "download", objects: [] });
    const batch = async () => (await fetch(`${href}/objects/batch`, { method: "POST", headers: header, body })).status;
    expect(await batch()).toBe(200);
    expect(await statusOf(octokitFor(other).repos.createDeployKey({ key: key.publicKey }))).toBe(422);
    await expect(project.caller.post("/api/user/keys", { key: key.publicKey })).rejects.toThrow("in use already");

    await repos.deleteDeployKey({ key_id: added.id });
    expect([(await git("fetch", project, "main")).status, await batch()]).toEqual([128, 401]);
  });

  test("that writes starts runs, and has none of the rights of whoever added it", async () => {
    const { project, git } = await withKey({ read_only: false });
    await project.protect({ required_approvals: 1, bypass: ["acme"] });
    await project.commit({ [WORKFLOW]: workflow("push") });
    expect((await git("push", project, "HEAD:main")).stderr).toContain("main is protected");
    expect((await git("push", project, "HEAD:refs/heads/topic")).stderr).toContain("Started run 1");
    expect((await project.run(1)).actor).toBe("deploy-key[bot]");
    expect((await git("push", { path: "/acme/brand-new" }, "HEAD:refs/heads/main")).status).not.toBe(0);
  });
});

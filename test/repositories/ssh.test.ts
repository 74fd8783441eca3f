import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { Instance } from "../support/instance.ts";
import { lacks, sh } from "../support/shell.ts";
import { sshUser } from "./ssh-user.ts";

const WORKFLOW = "on: push\njobs: { build: { runs-on: ubuntu-latest, steps: [{ run: echo }] } }";

describe.skipIf(lacks("ssh", "ssh-keygen"))("git over SSH", () => {
  let instance;
  let author;
  let key;
  beforeAll(async () => {
    instance = await Instance.start({ ssh_listen: "127.0.0.1:0" });
    author = instance.user("author");
    key = await sshUser(author);
  });
  afterAll(() => instance.stop());

  const push = (repository, ...refspecs) => key.git(repository.tree, "push", key.remote(repository), ...refspecs);

  test("a push creates a repository and reports its runs, and both protocols clone it whole", async () => {
    const source = await author.repository();
    const content = randomBytes(12 * 1024 * 1024);
    await source.commit({ ".github/workflows/ci.yml": WORKFLOW, "large.bin": content });
    const target = { tree: source.tree, path: "/author/by-ssh" };
    expect(await push(target, "main")).toMatchObject({ status: 0, stderr: expect.stringContaining("Started run 1") });
    expect(await push(target, "main")).toMatchObject({ status: 0, stderr: "Everything up-to-date\n" });

    const { ssh_url } = (await author.get("/api/repos/show", { owner: "author", repo: "by-ssh" })).repository;
    for (const version of [0, 2]) {
      const clone = join(instance.root, `clone-${version}`);
      const { status } = await key.git(instance.root, "-c", `protocol.version=${version}`, "clone", ssh_url, clone);
      expect([status, content.equals(await Bun.file(join(clone, "large.bin")).bytes())]).toEqual([0, true]);
    }
  });

  test("a large push that a rule refuses is read to its end, and told why", async () => {
    const repository = await author.repository();
    await repository.push({}, { ref: "refs/heads/topic" });
    await repository.push({});
    await repository.post("/api/repos/branch-protection", { branch: "main", required_checks: ["build"] });
    await repository.commit({ "unchecked.bin": randomBytes(3 * 1024 * 1024) });
    expect(await push(repository, "main")).toMatchObject({ status: 1, stderr: expect.stringContaining("build") });
    expect((await push(repository, ":topic")).status).toBe(0);
    expect(await repository.git("ls-remote", "--heads", repository.remote)).toBe(
      `${await repository.git("rev-parse", "HEAD~")}\trefs/heads/main`,
    );
    await repository.post("/api/repos/branch-protection", { branch: "main", required_approvals: 1, bypass: "author" });
    expect(await push(repository, "main")).toMatchObject({ status: 0, stderr: expect.stringContaining("bypassed") });
  });

  test("a key has its user's roles and no more", async () => {
    const closed = await instance.repository();
    const open = await instance.repository({ isPrivate: false });
    expect((await key.git(closed.tree, "ls-remote", key.remote(closed))).stderr).toContain("There is no repository");
    expect((await key.git(open.tree, "ls-remote", key.remote(open))).stdout).toContain("refs/heads/main");
    expect((await push(open, "HEAD:refs/heads/topic")).stderr).toContain("needs write access");
  });

  test.each([[[]], [["ls"]], [["git-upload-pack '../../author/x.git'"]]])("%p gets no shell", async (command) => {
    const reply = await key.ssh("-T", ...command);
    expect(reply).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("signed in as author") });
  });

  test.each(["rsa", "ecdsa"])("an %s key works until it is removed", async (type) => {
    const user = instance.user(type);
    const { ssh, file } = await sshUser(user, { type: ["-t", type] });
    expect((await ssh("hello")).stderr).toContain(`signed in as ${type}`);
    const [{ id, fingerprint, last_used_at }] = (await user.get("/api/user/keys")).keys;
    expect(await sh(["ssh-keygen", "-l", "-f", file])).toContain(` ${fingerprint} `);
    expect(last_used_at).toBeString();
    await user.post("/api/user/keys/delete", { key_id: id });
    expect((await ssh("hello")).stderr).toContain("Permission denied (publickey)");
  });

  test("the page takes a key saved on Windows, and says what is wrong with others", async () => {
    const visitor = await author.browse();
    await visitor.open("/settings/keys");
    const add = async (text) => (await visitor.press("Add the key", { key: text })).text;
    const fresh = await sshUser(author, { isAdded: false });
    const weak = await sshUser(author, { isAdded: false, type: ["-t", "rsa", "-b", "1024"] });
    expect(await add(await Bun.file(fresh.file).text())).toContain("This is a private key");
    expect(await add("ssh-ed25519 AAAA")).toContain("not an Ed25519, ECDSA or RSA public key");
    expect(await add(weak.publicKey)).toContain("2048 bits or more");
    expect(await add(key.publicKey)).toContain("in use already");
    await add(`\uFEFF${fresh.publicKey.trim()}\r\n`);
    expect((await fresh.ssh("hello")).stderr).toContain("signed in as author");

    const [, hostKey] = (await sh(["ssh-keygen", "-l", "-f", `${fresh.file}.hosts`])).split(" ");
    await instance.restart();
    expect((await visitor.open("/settings/keys")).text).toContain(hostKey);
  });
});

// The real gh, through `reviewos gh`, on a server that has a port and no TLS. Each test goes on from the one before.
import { beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { Project } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { capture, lacks, sh } from "../support/shell.ts";

const OLDEST_VERSION = "2.80.0";

// Whatever goes wrong, nothing leaves this machine.
const OFFLINE = {
  ...{ HTTPS_PROXY: "http://127.0.0.1:1", HTTP_PROXY: "http://127.0.0.1:1", NO_PROXY: "127.0.0.1" },
  ...{ GH_NO_UPDATE_NOTIFIER: "1", GH_TELEMETRY: "false" },
};

async function lacksCurrentGh() {
  if (lacks("gh")) return true;
  const [version] = /\d+\.\d+\.\d+/.exec(await sh(["gh", "--version"], { env: OFFLINE }));
  return Bun.semver.order(version, OLDEST_VERSION) < 0 && lacks(`gh ${OLDEST_VERSION} or later`);
}

describe.skipIf(await lacksCurrentGh())("gh", () => {
  const shared = sharedInstance();
  let project, reviewer, clone;

  const environment = ({ token }) => {
    const home = join(shared.instance.root, "home");
    const folders = { HOME: home, XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home, XDG_STATE_HOME: home };
    return { ...OFFLINE, ...folders, REVIEWOS_URL: shared.instance.url, REVIEWOS_TOKEN: token };
  };

  /** Words are parted by spaces. Returns what was printed, and throws if gh fails. */
  async function gh(line, caller = project.caller, cwd = clone) {
    const { stdout, stderr, status } = await reviewos(["gh", ...line.split(" ")], { cwd, env: environment(caller) });
    if (status !== 0) throw new Error(`exited ${status}: ${stderr}${stdout}`);
    return stdout.trim();
  }

  /** With every field that this gh knows of. */
  async function whole(line) {
    const { stderr } = await capture(["gh", ...line.split(" "), "--json"], { env: environment(project.caller) });
    return JSON.parse(await gh(`${line} --json ${stderr.match(/(?<=^ +)\w+$/gm)}`));
  }

  const git = (...words) => sh(["git", ...words], { cwd: clone });

  beforeAll(async () => {
    const { instance } = shared;
    project = await Project.create(instance);
    reviewer = instance.user("reviewer");
    await project.withMember(reviewer);
    await project.post("/api/repos/milestones", { title: "One" });
    for (const name of ["bug", "area"]) await project.post("/api/repos/labels", { name });
    await Bun.write(join(instance.root, "home/gh/config.yml"), 'version: "1"\naliases: { mine: repo list }\n');
    clone = join(instance.root, "clone");
  });

  test("clones with the server's true address, and keeps the user's aliases", async () => {
    await gh(`repo clone ${project.path.slice(1)} clone`, project.caller, shared.instance.root);
    expect(await git("remote", "get-url", "origin")).toBe(`${shared.instance.url}${project.path}.git`);
    const [listed, repository] = await Promise.all([gh("mine --no-archived"), whole("repo view")]);
    expect(listed).toContain(project.path.slice(1));
    expect(repository).toMatchObject({
      name: project.name,
      defaultBranchRef: { name: "main" },
      viewerPermission: "ADMIN",
    });
  });

  test("opens, edits and finds an issue", async () => {
    await gh("issue create --title Slow --body Ages --label bug --assignee @me --milestone One");
    await gh("issue edit 1 --add-label area --remove-label bug --add-assignee reviewer --remove-milestone");
    const [issue, found] = await Promise.all([whole("issue view 1"), gh("issue list --search Ages --label area")]);
    const assignees = [{ login: "acme" }, { login: "reviewer" }];
    expect(issue).toMatchObject({ title: "Slow", labels: [{ name: "area" }], assignees, milestone: null });
    expect(found).toStartWith("1\tOPEN\tSlow");
  });

  test("takes a pull request from its branch to its merge", async () => {
    const sha = await project.change("topic", { "cart.txt": "Cart\n" }, "Add a cart\n\nFixes #1");
    await git("fetch", "--quiet", project.remote, "topic:refs/remotes/origin/topic");
    await git("switch", "--quiet", "topic");
    await project.protect({ required_approvals: 1, required_checks: ["licences"] });
    expect(await gh("pr create --fill --reviewer reviewer --label bug")).toEndWith("/pull/2");
    await gh("pr merge --auto --squash");
    await gh("pr review --approve", reviewer);
    await project.report(sha, "licences", "failed");
    const [pull, status, checks] = await Promise.all([
      whole("pr view"),
      gh("pr status"),
      gh("pr checks --required").catch(String),
    ]);
    expect(pull).toMatchObject({
      ...{ reviewDecision: "APPROVED", mergeStateStatus: "BLOCKED", autoMergeRequest: { mergeMethod: "SQUASH" } },
      ...{ files: [{ path: "cart.txt" }], commits: [{ oid: sha }], closingIssuesReferences: [{ number: 1 }] },
    });
    expect(status).toContain("All checks failing");
    expect(checks).toMatch(/exited 1: licences\tfail/);
    await project.report(sha, "licences");
    await shared.instance.quiet();
    expect(await gh("pr list --state merged")).toStartWith("2\tAdd a cart\ttopic\tMERGED");
  });

  test("finds a draft release, and carries on where we have nothing", async () => {
    await project.post("/api/repos/releases", { tag: "v1", name: "First", draft: true });
    const lines = ["release view v1", "release list", "repo read-dir", "project list", "gist list", "ruleset list"];
    const [viewed, listed, folder, ...nothing] = await Promise.all(lines.map((line) => gh(line)));
    expect([viewed, listed, folder]).toEqual(
      ["draft:\ttrue", "First\tDraft\tv1", "cart.txt"].map(expect.stringContaining),
    );
    expect(nothing).toEqual(["", "", ""]);
  });

  test("sends nothing to another host", async () => {
    await expect(gh("api --hostname other.invalid user")).rejects.toThrow("is set up for 127.0.0.1");
  });

  test("in a job, knows the checkout's remote though the server has a port", async () => {
    const repository = await Project.create(shared.instance);
    shared.instance.startRunner();
    const run =
      "git switch -c report && git -c user.name=a -c user.email=a@example.com commit --allow-empty -m Report && git push origin report && gh pr create --fill";
    const steps = [{ uses: "actions/checkout@v4" }, { run, env: { ...OFFLINE, GH_TOKEN: "${{ github.token }}" } }];
    const permissions = { contents: "write", "pull-requests": "write" };
    const { logs } = await repository.finish(
      JSON.stringify({ on: "push", permissions, jobs: { open: { "runs-on": "ubuntu-latest", steps } } }),
    );
    expect(logs).toContain(`${repository.path}/pull/1`);
  });

  test("in a job, acts on the checkout that it is run in, and otherwise on the job's repository", async () => {
    const [repository, other] = [await Project.create(shared.instance), await Project.create(shared.instance)];
    await repository.post("/api/repos/secrets", { name: "MINE", value: shared.instance.admin.token });
    const script = [
      "gh issue create -t here -b x",
      `git init -q other && cd other && git remote add origin $GITHUB_SERVER_URL/${other.owner}/${other.name}`,
      "gh issue create -t there -b x",
      "gh auth status",
    ];
    const steps = [
      { run: script.join("\n"), env: { ...OFFLINE, GH_TOKEN: "${{ secrets.MINE }}" } },
      { run: "GH_TOKEN=${{ secrets.MINE }} gh issue create -t inline -b x", env: OFFLINE },
    ];
    const { logs } = await repository.finish(
      JSON.stringify({ on: "push", jobs: { open: { "runs-on": "ubuntu-latest", steps } } }),
    );
    const titles = async (each) => (await each.get("/api/repos/issues")).issues.map(({ title }) => title).sort();
    expect([await titles(repository), await titles(other)]).toEqual([["here", "inline"], ["there"]]);
    expect(logs).toContain("Logged in to 127.0.0.1");
    expect(logs).not.toContain("github.com");
  });

  test("downloads a file that a job kept as it is, and follows the link to an attempt", async () => {
    const repository = await Project.create(shared.instance);
    const job = { "runs-on": "ubuntu-latest", steps: [{ run: "echo kept > a.txt" }] };
    await repository.finish(
      JSON.stringify({ on: "push", jobs: { keep: { ...job, reviewos: { "artifact-paths": ["a.txt"] } } } }),
    );
    const where = `-R ${repository.owner}/${repository.name}`;
    const id = await gh(`run list ${where} --json databaseId --jq .[0].databaseId`);
    await gh(`run download ${id} ${where} -n a.txt -D kept`);
    expect(await Bun.file(join(clone, "kept/a.txt")).text()).toBe("kept\n");
    const url = await gh(`run view ${id} ${where} -a 1 --json url --jq .url`);
    expect((await (await shared.instance.admin.browse()).open(url)).status).toBe(200);
  });

  test("replaces a release's file whose name GitHub would have changed", async () => {
    await Bun.write(join(clone, "my(app)ü.tgz"), "1");
    await gh("release create v7 -n x my(app)ü.tgz");
    await gh("release upload v7 my(app)ü.tgz --clobber");
    expect(await gh("release view v7 --json assets --jq .assets[].name")).toBe("my.app.u.tgz");
  });
});

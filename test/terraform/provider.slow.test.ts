import { describe, expect, test } from "bun:test";
import { RESOURCES } from "../../src/cli/terraform/resources/all.ts";
import { printed } from "../isolation/support.ts";
import { job, script, sharedInstance, workflow } from "../support/scene.ts";
import { lacks } from "../support/shell.ts";
import { installProvider, SETTINGS, Workspace } from "./workspace.ts";

const FLEET = "/api/instance/fleet";

let admin, home;
const shared = sharedInstance(SETTINGS, async (instance) => {
  ({ admin } = instance);
  home = await installProvider(instance);
  instance.user("member");
});

describe.skipIf(lacks("tofu"))("with real OpenTofu", () => {
  test("every resource is changed in place, shows drift, is imported, and is made again once deleted", async () => {
    const project = await admin.repository({ owner: "guild", name: "all" });
    await project.push({ ".github/workflows/nightly.yml": workflow({ test: job() }, { on: "workflow_dispatch" }) });
    await project.post("/api/repos/environments", { name: "staging" });
    // As people write names, and not as the server spells them.
    const repository = "Guild/All";
    const declared = (second) => ({
      reviewos_repository: {
        it: { owner: "guild", name: second ? "renamed" : "new", private: !second, allow_destroy: true },
      },
      reviewos_branch_rule: {
        it: { repository, branch: "release/*", required_checks: second ? ["b, c", "a"] : [], bypass: ["ACME"] },
      },
      reviewos_environment: {
        it: { repository, name: "Live", branches: second ? ["r/*", "!r/x"] : [], reviewers: ["ACME"] },
      },
      reviewos_disabled_workflow: { it: { repository, workflow: "nightly.yml" } },
      reviewos_webhook: {
        it: { repository, url: `${shared.instance.url}/no/hook`, events: second ? ["push"] : [], secret: "s" },
      },
      reviewos_secret: {
        it: { repository, name: "token", value: second ? "two" : "one" },
        pool: { pool: "${reviewos_pool.it.name}", name: "A", value_wo: "x", value_wo_version: second ? 2 : 1 },
        all: { instance: true, name: "token", value: "x" },
      },
      reviewos_variable: {
        it: { repository, environment: "staging", name: "url", value: second ? "two\n" : "one" },
        owner: { owner: "guild", name: "url", value: "" },
      },
      reviewos_team: { it: { organisation: "guild", name: "crew", members: second ? ["ACME"] : [] } },
      reviewos_team_access: { it: { repository, team: "${reviewos_team.it.name}", role: second ? "admin" : "read" } },
      reviewos_collaborator: { it: { repository, user: "Member", role: second ? "write" : "read" } },
      reviewos_pool: { it: { name: "all", repositories: second ? [repository] : null, require_signatures: second } },
      reviewos_queue: { it: { pool: "${reviewos_pool.it.name}", name: "large", paused: second ? "Moving" : null } },
      reviewos_registration_token: { it: { pool: "${reviewos_queue.it.pool}" } },
    });
    expect(Object.keys(declared(false))).toEqual(Object.keys(RESOURCES));
    const workspace = new Workspace(admin, home);
    await workspace.declare(declared(false));
    await workspace.apply();
    expect(await workspace.changes()).toEqual([]);

    const second = declared(true);
    await workspace.declare(second);
    expect(await workspace.apply()).toContain("0 added, 12 changed, 0 destroyed");
    expect(await workspace.changes()).toEqual([]);
    expect((await admin.get("/api/repos/show", { owner: "guild", repo: "renamed" })).repository.private).toBe(false);

    const importing = new Workspace(admin, home);
    await importing.declare(second);
    const blocks = Object.entries(workspace.state).map(([to, { id }]) => `import {\nto = ${to}\nid = "${id}"\n}`);
    await importing.write({ "imports.tf": blocks.join("\n") });
    // What cannot be read back is set again, and the rest is as it is declared.
    expect((await importing.changes()).filter((change) => !change.startsWith("import "))).toEqual(
      ["repository.it", "secret.all", "secret.it", "secret.pool", "team.it", "webhook.it"].map(
        (name) => `update reviewos_${name}`,
      ),
    );

    const { webhook_id: webhook } = workspace.state["reviewos_webhook.it"];
    await project.post("/api/repos/webhooks/update", { webhook, url: `${shared.instance.url}/no/other` });
    await project.post("/api/repos/secrets", { name: "TOKEN", value: "theirs" });
    await project.post("/api/repos/variables", { environment: "staging", name: "URL", value: "two" });
    await project.post("/api/repos/environments", { name: "Live", branches: ["!r/x", "r/*"] });
    await project.post("/api/repos/branch-protection/delete", { branch: "release/*" });
    await project.post("/api/repos/workflows/enable", { workflow: "nightly.yml" });
    await admin.post("/api/repos/rename", { owner: "guild", repo: "renamed", name: "theirs" });
    await admin.post(FLEET, { operation: "serve-all", pool: "all" });
    await admin.post(FLEET, {
      operation: "revoke-token",
      pool: "all",
      token_id: workspace.state["reviewos_registration_token.it"].token_id,
    });
    expect(await workspace.changes()).toEqual([
      ...["branch_rule", "disabled_workflow", "registration_token"].map((name) => `create reviewos_${name}.it`),
      ...["environment", "pool", "repository", "secret", "variable", "webhook"].map(
        (name) => `update reviewos_${name}.it`,
      ),
    ]);
    await workspace.apply();
    shared.instance.startRunner({ labels: ["terraform"] });
    const run = await project.finish(
      workflow({ test: script('test "${{ secrets.TOKEN }}" = t"wo" && echo "> ours"', { "runs-on": "terraform" }) }),
    );
    expect(printed(run.logs)).toEqual(["ours"]);

    await workspace.succeeds("destroy", "-auto-approve");
    expect((await project.get("/api/repos/secrets")).secrets).toEqual([]);
    expect((await project.get("/api/repos/environments")).environments.map(({ name }) => name)).toEqual(["staging"]);
  });

  test("renaming a repository keeps what was never declared, and a resource can move to another", async () => {
    const workspace = new Workspace(admin, home);
    const apply = async (name, holder) => {
      const repository = `\${reviewos_repository.${holder}.full_name}`;
      await workspace.declare({
        reviewos_repository: { one: { owner: "guild", name }, two: { owner: "guild", name: "spare" } },
        reviewos_environment: { it: { repository, name: "live" } },
        reviewos_webhook: { it: { repository, url: `${shared.instance.url}/no/hook`, secret: "s" } },
      });
      await workspace.apply();
      expect(await workspace.changes()).toEqual([]);
    };
    const list = async (kind, repo, fields) =>
      (await admin.get(`/api/repos/${kind}`, { owner: "guild", repo, ...fields }))[kind];
    await apply("before", "one");
    await admin.post("/api/repos/secrets", {
      owner: "guild",
      repo: "before",
      environment: "live",
      name: "BY_HAND",
      value: "x",
    });
    await apply("after", "one");
    expect(await list("secrets", "after", { environment: "live" })).toMatchObject([{ name: "BY_HAND" }]);

    await apply("after", "two");
    for (const kind of ["environments", "webhooks"]) {
      expect([(await list(kind, "after")).length, (await list(kind, "spare")).length]).toEqual([0, 1]);
    }
  });

  test("a repository is not destroyed without the flag, nor is another that has taken its name", async () => {
    const workspace = new Workspace(admin, home);
    const declare = (keys) =>
      workspace.declare({
        reviewos_repository: { it: { owner: "guild", name: "dear", ...keys } },
        reviewos_branch_rule: { it: { repository: "${reviewos_repository.it.full_name}", branch: "main" } },
      });
    const dear = { owner: "guild", repo: "dear" };
    await declare({});
    await workspace.apply();
    expect(await workspace.fails("destroy", "-auto-approve")).toMatch(
      /would delete the repository guild\/dear.*allow_destroy/,
    );
    await declare({ owner: "acme", allow_destroy: true });
    expect(await workspace.fails("apply", "-auto-approve")).toContain("would delete the repository guild/dear");
    expect((await admin.get("/api/repos/branch-protection", dear)).rules).toHaveLength(1);

    await declare({ allow_destroy: true });
    await workspace.apply();
    await admin.post("/api/repos/rename", { ...dear, name: "moved" });
    await admin.post("/api/repos", dear);
    await workspace.succeeds("destroy", "-auto-approve", "-refresh=false");
    await admin.get("/api/repos/show", dear);
  });

  test("what exists is not taken over, a half-made pool is remembered, and mistakes are named", async () => {
    const workspace = new Workspace(admin, home);
    await admin.post("/api/secrets", { owner: "guild", name: "THEIRS", value: "x" });
    await workspace.declare({
      reviewos_secret: { it: { owner: "guild", name: "theirs", value: "y" } },
      reviewos_pool: { it: { name: "half", repositories: ["guild/missing"] } },
    });
    const said = await workspace.fails("apply", "-auto-approve");
    expect(said).toContain("owner:guild:theirs exists already");
    expect(said).toContain("There is no repository guild/missing");
    expect(await workspace.changes()).toEqual(["create reviewos_secret.it", "replace reviewos_pool.it"]);
    expect(await workspace.fails("import", "reviewos_secret.it", "theirs")).toContain(
      "Write it as environment:REPOSITORY:ENVIRONMENT:NAME or",
    );

    const anonymous = new Workspace({ instance: shared.instance }, home);
    anonymous.folder = workspace.folder;
    expect(await anonymous.fails("plan")).toContain("No token was sent");

    await workspace.declare({
      reviewos_secret: {
        nowhere: { name: "A", value: "x" },
        both: { owner: "guild", name: "A", value: "x", value_wo: "x" },
      },
      reviewos_pool: { it: { name: "half", repositories: [] } },
    });
    const mistakes = await workspace.fails("validate");
    for (const words of ["Give exactly one of", "and not both", "repositories cannot be empty"])
      expect(mistakes).toContain(words);
  });
});

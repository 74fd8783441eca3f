import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Instance } from "../support/instance.ts";
import { lacks, PROJECT } from "../support/shell.ts";
import { installProvider, SETTINGS, Workspace } from "./workspace.ts";

const FLEET = "/api/instance/fleet";

test.skipIf(lacks("tofu"))(
  "with real OpenTofu, the manual's example applies, plans empty and destroys, and the state never holds its secret",
  async () => {
    await using instance = await Instance.start(SETTINGS);
    const { admin } = instance;
    const home = await installProvider(instance);
    const [, example] = /```hcl\n(.*?)```/s.exec(readFileSync(join(PROJECT, "docs/terraform.md"), "utf8"));
    const workspace = new Workspace(admin, home, { TF_VAR_deploy_key: "never-stored" });
    await workspace.write({ "main.tf": example });
    expect(await workspace.apply()).toContain("Apply complete! Resources: 9 added, 0 changed, 0 destroyed.");
    expect(await workspace.succeeds("plan")).toContain("No changes. Your infrastructure matches the configuration.");
    expect(workspace.stateText).not.toContain("never-stored");

    const shop = { owner: "guild", repo: "shop" };
    expect((await admin.get("/api/repos/environments", shop)).environments).toEqual([
      { name: "production", reviewers: ["acme"], wait_minutes: 0, branches: ["main"] },
    ]);
    const token = await workspace.succeeds("output", "-raw", "runner_token");
    const enrolment = { name: "joined", labels: [], nonce: crypto.randomUUID() };
    const headers = { authorization: `Bearer ${token}`, "reviewos-protocol": "1" };
    const joined = await fetch(`${instance.url}/api/runner/register`, {
      method: "POST",
      headers,
      body: JSON.stringify(enrolment),
    });
    expect(joined.status).toBe(200);
    await admin.post(FLEET, { operation: "delete-runner", runner: (await joined.json()).name });

    expect(await workspace.succeeds("destroy", "-auto-approve")).toContain("9 destroyed");
    await expect(admin.get("/api/repos/show", shop)).rejects.toThrow(/404/);
    expect((await admin.get(FLEET)).pools).toEqual([]);
  },
);

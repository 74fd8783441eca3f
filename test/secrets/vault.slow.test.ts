import { expect, test } from "bun:test";
import { join } from "node:path";
import { Instance } from "../support/instance.ts";
import { job, scene, workflow } from "../support/scene.ts";
import { lacks, until } from "../support/shell.ts";

function startVault() {
  const probe = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const { host, origin } = probe.url;
  probe.stop(true);
  const flags = ["-dev", "-dev-no-store-token", "-dev-root-token-id=root", `-dev-listen-address=${host}`];
  const child = Bun.spawn(["vault", "server", ...flags], { stdout: "ignore", stderr: "ignore" });
  const post = (path, body) => {
    return fetch(`${origin}/v1/${path}`, {
      method: "POST",
      headers: { "x-vault-token": "root" },
      body: JSON.stringify(body),
    });
  };
  return { origin, post, [Symbol.dispose]: () => child.kill("SIGKILL") };
}

test.skipIf(lacks("vault"))("Vault serves a secret, and takes a job's identity as a login", async () => {
  using vault = startVault();
  const write = () => vault.post("secret/data/publish", { data: { TOKEN: "from vault" } }).catch(() => ({}));
  await until("Vault", async () => (await write()).ok);

  const prod = { vault: vault.origin, token_file: "vault-token", repositories: ["**"] };
  await using instance = await Instance.start({ secret_stores: { prod } });
  const tokenFile = join(instance.app.folder, "vault-token");
  const ours = await scene({ instance });
  const other = await scene({ instance });
  const DEPLOY = workflow({ deploy: job({ permissions: { "id-token": "write" } }) });
  await ours.repository.post("/api/repos/secrets", { name: "KEY", value: "store://prod/secret/data/publish#TOKEN" });

  await Bun.write(tokenFile, "root\n");
  for (const { repository } of [ours, other]) await repository.start(DEPLOY);
  const held = [await ours.runner.claim(), await other.runner.claim()];
  expect(held[0].contexts.secrets.KEY).toBe("from vault");

  await Bun.write(tokenFile, "revoked");
  await ours.repository.start(DEPLOY);
  expect(await ours.runner.claim()).toBeNull();
  expect((await ours.repository.run(2)).jobs[0].reason).toMatch(/KEY cannot be read.*Vault answered 403/);

  await vault.post("sys/auth/jwt", { type: "jwt" });
  await vault.post("auth/jwt/config", { oidc_discovery_url: instance.url, bound_issuer: instance.url });
  const bound = { bound_audiences: ["vault"], bound_claims: { repository: `acme/${ours.repository.name}` } };
  await vault.post("auth/jwt/role/deploy", { role_type: "jwt", user_claim: "sub", ...bound });
  const logins = held.map(async ({ credential }) => {
    const { value: jwt } = await ours.runner.send("oidc", credential, { audience: "vault" });
    return (await vault.post("auth/jwt/login", { role: "deploy", jwt })).json();
  });
  expect(await Promise.all(logins)).toMatchObject([
    { auth: { client_token: expect.any(String) } },
    { errors: [expect.stringContaining('claim "repository" does not match')] },
  ]);
});

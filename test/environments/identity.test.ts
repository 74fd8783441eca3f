import { expect, test } from "bun:test";
import { createRemoteJWKSet, decodeJwt, jwtVerify } from "jose";
import { job, scene, script, sharedInstance, workflow } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { sh } from "../support/shell.ts";

const shared = sharedInstance({}, (instance) => instance.startRunner({ labels: ["real"] }));
const permissions = { "id-token": "write", contents: "read" };

/** As a cloud does it: from the issuer's address alone. */
async function verify(token, options) {
  const { issuer, jwks_uri } = await (await fetch(`${shared.instance.url}/.well-known/openid-configuration`)).json();
  return (await jwtVerify(token, createRemoteJWKSet(new URL(jwks_uri)), { issuer, ...options })).payload;
}

function throughToolkit({ identity }, audience) {
  const env = { ACTIONS_ID_TOKEN_REQUEST_URL: identity.url, ACTIONS_ID_TOKEN_REQUEST_TOKEN: identity.token };
  const code = `console.log(await (await import("@actions/core")).getIDToken(${JSON.stringify(audience)}))`;
  return sh([process.execPath, "-e", code], { env }).then((output) => output.split("\n").at(-1));
}

test("core.getIDToken gives GitHub's claims, taken from the run, for 15 minutes", async () => {
  const { repository, runner } = await scene(shared);
  const { sha, id } = await repository.start(workflow({ deploy: job({ permissions }) }));
  const held = await runner.claim();
  const token = await throughToolkit(held, "sts.example");
  const name = `acme/${repository.name}`;
  const claims = await verify(token, { audience: "sts.example", subject: `repo:${name}:ref:refs/heads/main` });
  expect(claims).toMatchObject({
    repository: name,
    sha,
    run_id: String(id),
    event_name: "push",
    exp: claims.iat + 900,
  });
  await expect(verify(token, { subject: "repo:acme/another:ref:refs/heads/main" })).rejects.toThrow('"sub"');

  const { claims_supported } = await shared.instance.anonymous.get("/.well-known/openid-configuration");
  expect(Object.keys(claims).concat("environment").sort()).toEqual(claims_supported.sort());
  await runner.report(held);
  await expect(throughToolkit(held)).rejects.toThrow("The job has ended");
});

test("only the audience comes from the request, and only a job that asked for the permission is answered", async () => {
  const { repository, runner } = await scene(shared);
  await repository.start(workflow({ deploy: job({ permissions, environment: "eu:ref" }), build: job() }));
  const [deploy, build] = await runner.claimAll();
  const { value } = await runner.send("oidc", deploy.credential, { repository: "acme/another", sub: "anything" });
  expect(decodeJwt(value).sub).toBe(`repo:acme/${repository.name}:environment:eu%3Aref`);

  expect(build.identity).toBeUndefined();
  await expect(runner.send("oidc", build.credential)).rejects.toThrow("403 The job may not");
  const borrowed = { ...deploy.identity, token: deploy.identity.token.replace(`_${deploy.id}_`, `_${build.id}_`) };
  await expect(throughToolkit({ identity: borrowed })).rejects.toThrow("not valid");
});

test("a step has reviewos-oidc and the toolkit's variables", async () => {
  const { repository } = await scene(shared);
  const steps = 'test -n "$ACTIONS_ID_TOKEN_REQUEST_URL"; echo "token $(reviewos-oidc vault)"';
  const { logs } = await repository.finish(workflow({ ask: script(steps, { "runs-on": "real", permissions }) }));
  expect((await verify(/^token (\S+)/m.exec(logs)[1])).aud).toBe("vault");
});

test("a fork that asks for secrets and identity gets neither", async () => {
  const { instance } = shared;
  const repository = await instance.repository({ isPrivate: false });
  const runner = await instance.stubRunner({ labels: ["isolated"], isolation: "sandbox" });
  await repository.post("/api/repos/workflows/settings", { fork_run_approval: "never" });
  await repository.post("/api/repos/environments", { name: "live" });
  for (const environment of [undefined, "live"]) {
    await repository.post("/api/repos/secrets", { environment, name: environment ?? "PLAIN", value: "treasure" });
  }
  const deploy = job({ "runs-on": "isolated", permissions, environment: "live" });
  await repository.start(workflow({ deploy }, { on: ["push", "pull_request"] }));
  const own = await runner.claim();
  expect(own.contexts.secrets).toMatchObject({ LIVE: "treasure", PLAIN: "treasure" });
  expect(await runner.send("oidc", own.credential)).toHaveProperty("value");

  const stranger = instance.user("stranger");
  await repository.as(stranger).post("/api/repos/forks");
  const fork = Object.assign(repository.as(stranger), { path: `/stranger/${repository.name}` });
  await fork.push({ change: "" }, { ref: "refs/heads/change", message: "Change" });
  await repository.as(stranger).post("/api/repos/pulls", { title: "Change", head: "stranger:change", base: "main" });
  await instance.quiet();
  const theirs = (await runner.claimAll()).find(({ trusted }) => !trusted);
  expect([theirs.identity, JSON.stringify(theirs).includes("treasure")]).toEqual([undefined, false]);
  await expect(runner.send("oidc", theirs.credential)).rejects.toThrow("403 An untrusted run");
});

test("a token outlives the rotation of its key, which is dropped a day later", async () => {
  const { instance, repository, runner } = await scene(shared);
  await repository.start(workflow({ deploy: job({ permissions }) }));
  const held = await runner.claim();
  const before = (await runner.send("oidc", held.credential)).value;
  await reviewos(["admin", "rotate-key", "identity", "--data", instance.app.folder]);
  const after = (await runner.send("oidc", held.credential)).value;
  expect(before.split(".")[0]).not.toBe(after.split(".")[0]);
  for (const token of [before, after]) expect(await verify(token)).toHaveProperty("sub");

  instance.skipTime(86_400_000 + 60_000);
  await expect(verify(before)).rejects.toThrow("no applicable key");
});

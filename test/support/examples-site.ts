// The one server, with its runner, on which the manual's examples are followed.
import { mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import { javascriptAction, publishAction } from "./actions.ts";
import { Reader } from "./examples.ts";
import { serve } from "./served.ts";
import { cleanEnv, PROJECT, REVIEWOS, sh, writeFiles } from "./shell.ts";

// The tests have no network, so these stand in for GitHub's actions, around the clients that those are made of.
const STAND_INS = {
  "cache@v4": {
    main: `
      const { restoreCache } = await import("@actions/cache");
      const key = await restoreCache([core.getInput("path")], core.getInput("key"));
      core.setOutput("cache-hit", Boolean(key));
      core.saveState("restored", key ?? "");
      core.info(key ? "Cache restored from key: " + key : "Cache not found for input keys: " + core.getInput("key"));`,
    post: `
      const { saveCache } = await import("@actions/cache");
      if (!core.getState("restored")) await saveCache([core.getInput("path")], core.getInput("key"));`,
  },
  "upload-artifact@v4": {
    main: `
      const { default: client } = await import("@actions/artifact");
      const folder = core.getInput("path");
      const files = (await import("node:fs")).readdirSync(folder).map((name) => folder + "/" + name);
      await client.uploadArtifact(core.getInput("name"), files, folder);`,
  },
  "create-github-app-token@v3": {
    main: `
      const { SignJWT } = await import("jose");
      const key = (await import("node:crypto")).createPrivateKey(core.getInput("private-key"));
      const claims = new SignJWT({ iss: core.getInput("client-id") }).setIssuedAt().setExpirationTime("5m");
      const headers = { authorization: "Bearer " + (await claims.setProtectedHeader({ alg: "RS256" }).sign(key)) };
      const call = async (method, path) => (await fetch(process.env.GITHUB_API_URL + path, { method, headers })).json();
      const { id } = await call("GET", "/repos/" + process.env.GITHUB_REPOSITORY + "/installation");
      core.setOutput("token", (await call("POST", "/app/installations/" + id + "/access_tokens")).token);`,
  },
};
const STAND_IN_INPUTS = { name: {}, path: {}, key: {}, "client-id": {}, "private-key": {} };

function repositoryOf(standIn) {
  return standIn.split("@")[0];
}

// Whatever goes wrong, gh reaches nothing beyond this machine.
const GH_OFFLINE = {
  HTTPS_PROXY: "http://127.0.0.1:1",
  NO_PROXY: "127.0.0.1",
  GH_NO_UPDATE_NOTIFIER: "1",
  GH_TELEMETRY: "false",
};

async function bundle(code) {
  const entry = join(PROJECT, "stand-in.js");
  const files = { [entry]: `import * as core from "@actions/core";\n(async () => {${code}})();` };
  const { outputs } = await Bun.build({ entrypoints: [entry], files, target: "node", format: "cjs" });
  return outputs[0].text();
}

async function publishStandIn(origin, standIn, remote) {
  const name = repositoryOf(standIn);
  const stages = {};
  for (const [stage, code] of Object.entries(STAND_INS[standIn])) stages[stage] = await bundle(code);
  await publishAction(origin, name, javascriptAction(stages, { inputs: STAND_IN_INPUTS }));
  await sh(["git", "push", remote, "main", "v1"], { cwd: join(origin, name) });
}

export async function startSite(root) {
  await writeFiles(root, { "bin/reviewos": `#!/bin/sh\nexec ${REVIEWOS.map(Bun.$.escape).join(" ")} "$@"\n` });
  // The examples' jobs run Biome, and a runner leaves out what npm has put on the PATH.
  const server = await serve(root, ["--runner"], { PATH: `${cleanEnv().PATH}:${join(PROJECT, "node_modules/.bin")}` });
  await server.prints(/git push /);
  const token = await server.admin("create-token", "admin", "--all-scopes");
  const remoteOf = (name) => `${server.url.replace("//", `//admin:${token}@`)}/admin/${name}.git`;
  for (const standIn of Object.keys(STAND_INS)) {
    await publishStandIn(join(root, "actions"), standIn, remoteOf(repositoryOf(standIn)));
  }
  const sharedLogins = join(root, "config");
  await sh([...REVIEWOS, "login", server.url], { env: { XDG_CONFIG_HOME: sharedLogins }, input: token });

  /** Somebody whose home folder has only the server's data. What their page calls `shop` is `repository`. */
  async function newcomer(name, repository = "shop", logins = undefined) {
    const home = join(root, "homes", name);
    await mkdir(home, { recursive: true });
    await symlink(server.data, join(home, "reviewos-data"));
    const env = {
      ...GH_OFFLINE,
      PATH: `${root}/bin:${cleanEnv().PATH}`,
      XDG_CONFIG_HOME: logins ?? join(home, ".config"),
      XDG_CACHE_HOME: join(home, ".cache"),
    };
    return new Reader(home, env, [
      ["127.0.0.1:3000", new URL(server.url).host],
      ["admin/shop", `admin/${repository}`],
      ['"shop"', `"${repository}"`],
      ...Object.keys(STAND_INS).map((standIn) => [`actions/${standIn}`, `admin/${repositoryOf(standIn)}@v1`]),
    ]);
  }

  /** Where every guide starts: logged in, and in a clone of a new repository, whose `main` has one commit. */
  async function inClone(name) {
    const reader = await newcomer(name, `shop-${name}`, sharedLogins);
    const { status, printed } = await reader.type(`set -e
      git init -q -b main shop; cd shop; git commit -q --allow-empty -m Start
      git remote add origin ${remoteOf("shop")}; git push -q -u origin main`);
    if (status !== 0) throw new Error(printed);
    return reader;
  }

  return { server, newcomer, inClone };
}

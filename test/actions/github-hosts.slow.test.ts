import { afterAll, afterEach, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { Instance } from "../support/instance.ts";
import { lacks, PROJECT, sh, writeFiles } from "../support/shell.ts";
import { CLIENT_ACTION, ToolkitJob } from "../support/toolkit.ts";

const REAL = "ghp_0perator";
const FIXTURES = join(PROJECT, "fixtures/github-hosts");

const RUNTIMES = ["node", "bun"];
const PATH = process.env.PATH;

let instance;
beforeAll(async () => {
  instance = await Instance.start();
  instance.startRunner();
  instance.startRunner({ labels: ["no-node"], isolation: "host" });
  await writeFiles(instance.root, { "old/node": "#!/bin/sh\necho 18.0.0; echo $0\n" });
});
afterAll(() => instance.stop());

afterEach(() => Object.assign(process.env, { PATH }));

function workflowOf(steps, env = {}, runtime = "node") {
  // A runner that finds only an old node runs actions on the embedded Bun.
  if (runtime === "bun") process.env.PATH = `${instance.root}/old:${PATH}`;
  const label = runtime === "bun" ? "no-node" : "ubuntu-latest";
  return JSON.stringify({ on: "push", jobs: { only: { "runs-on": label, env, steps } } });
}

describe.skipIf(lacks("openssl", "node"))("an action's requests", () => {
  let standIn, env;
  beforeAll(async () => {
    const names = "DNS:github.com,DNS:api.github.com,DNS:objects.githubusercontent.com,DNS:notgithub.com";
    const request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=stand-in -addext";
    await sh(["openssl", ...request.split(" "), `subjectAltName=${names}`], { cwd: instance.root });
    standIn = Bun.spawn(["node", join(FIXTURES, "server.cjs")], { cwd: instance.root });
    const { value } = await standIn.stdout.getReader().read();
    const [PORT, proxy] = Buffer.from(value).toString().match(/\d+/g);
    const address = `http://127.0.0.1:${proxy}`;
    env = {
      PORT,
      HTTPS_PROXY: address,
      https_proxy: address,
      no_proxy: "127.0.0.1",
      NODE_EXTRA_CA_CERTS: "${{ github.workspace }}/cert.pem",
      MODULES: join(PROJECT, "node_modules"),
    };
  });
  afterAll(() => standIn.kill());

  async function answersOn(name, github_com_token) {
    Object.assign(instance.app.settings, { github_com_token });
    const repository = await instance.repository();
    const { logs } = await repository.finish(workflowOf([{ uses: "./setup-env" }], env, name), {
      "cert.pem": await Bun.file(join(instance.root, "cert.pem")).text(),
      "setup-env/action.yml": `inputs: { token: { default: "\${{ github.token }}" } }\nruns: { using: node20, main: main.mjs }`,
      "setup-env/main.mjs": await Bun.file(join(FIXTURES, "clients.mjs")).text(),
    });
    expect(logs).toContain("GOT=");
    return JSON.parse(logs.match(/(?<=^GOT=).*/m)[0]);
  }

  const everyOne = (table, value) => Object.fromEntries(Object.keys(table).map((name) => [name, value]));
  const whateverTheSetting = () => ({
    "anonymous download": "none",
    "signed address": "none",
    writing: "none",
    "somebody's own": "token theirs",
    "another host": "token OURS",
    "in the clear": "none",
    "this server": "200",
    buildx: "type=gha,mode=max",
    gh: new URL(instance.url).hostname,
  });

  test.each(RUNTIMES)("take no token of ours to GitHub, on %s", async (name) => {
    const { runtime, clients, cases } = await answersOn(name, undefined);
    expect(runtime).toBe(name);
    expect(clients).toEqual(everyOne(clients, "none"));
    expect(cases).toEqual({
      ...whateverTheSetting(),
      anonymous: "none",
      download: "none",
      query: "none?page=2",
      mise: "[]",
    });
  });

  test.each(RUNTIMES)("read GitHub with the operator's token, on %s", async (name) => {
    const { clients, cases } = await answersOn(name, REAL);
    expect(clients).toEqual(everyOne(clients, "Bearer REAL"));
    expect(cases).toEqual({
      ...whateverTheSetting(),
      anonymous: "Bearer REAL",
      download: "x-access-token:REAL",
      query: "Bearer REAL?page=2",
      mise: "[ghp",
    });
  });
});

test("a variable that an action exports for github.com gets the operator's token, which is masked", async () => {
  instance.app.settings.github_com_token = REAL;
  const repository = await instance.repository();
  const steps = [
    { uses: "./client", with: { script: "core.exportVariable('MISE_GITHUB_TOKEN', '${{ github.token }}')" } },
    { run: 'echo "mise has ${MISE_GITHUB_TOKEN:0:4} $MISE_GITHUB_TOKEN, and uv $UV_GITHUB_TOKEN"' },
  ];
  const { logs } = await repository.finish(workflowOf(steps, { UV_GITHUB_TOKEN: "theirs" }), CLIENT_ACTION);
  expect(logs).toContain("mise has ghp_ ***, and uv theirs");
});

test("a fork's job is not sent the operator's token", async () => {
  instance.app.settings.github_com_token = REAL;
  const stub = await instance.stubRunner({ labels: ["stub"], capacity: 2, isolation: "container" });
  const repository = await instance.repository();
  await repository.post("/api/repos/workflows/settings", { fork_run_approval: "never" });
  const sentTo = async ({ assignment }) =>
    JSON.stringify([assignment, await stub.send("toolkit", assignment.credential)]);
  expect(await sentTo(await ToolkitJob.push(stub, repository, "refs/heads/main"))).toContain(REAL);
  expect(await sentTo(await ToolkitJob.offer(stub, repository, "pull_request", { isUntrusted: true }))).not.toContain(
    REAL,
  );
});

test("gh is pointed here for a person's token too, and not for GitHub's or another server's", async () => {
  const repository = await instance.repository();
  await repository.post("/api/repos/secrets", { name: "MINE", value: `${instance.admin.token}\n` });
  const show = (env) => ({ env, run: 'echo "gh=$GH_HOST ${#GH_ENTERPRISE_TOKEN}"' });
  const { logs } = await repository.finish(
    workflowOf([
      show({ GH_TOKEN: "${{ secrets.MINE }}" }),
      show({ GH_TOKEN: "ghp_theirs", GITHUB_TOKEN: "${{ github.token }}" }),
      show({ GH_TOKEN: "${{ github.token }}", GH_HOST: "other.example" }),
    ]),
  );
  const here = `${new URL(instance.url).hostname} ${instance.admin.token.length}`;
  expect(logs.match(/(?<=^gh=).*/gm)).toEqual([here, " 0", "other.example 0"]);
});

test.each(RUNTIMES)("in a minified bundle, only the artifact client's check is misled, on %s", async (name) => {
  const source = join(instance.root, `${name}.js`);
  await Bun.write(
    source,
    `import artifact from "${Bun.resolveSync("@actions/artifact", PROJECT)}";
     import { getCacheServiceVersion } from "${join(PROJECT, "node_modules/@actions/cache/lib/internal/config.js")}";
     artifact.uploadArtifact("notes", ["README.md"], ".").then(() => {
       const url = process.env.GITHUB_SERVER_URL;
       console.log("sees", url, new URL(url).hostname, getCacheServiceVersion(), process.env.NODE_OPTIONS);
     });`,
  );
  const bundle = await sh([process.execPath, "build", "--minify", "--target=node", "--format=cjs", source]);
  const repository = await instance.repository();
  const { logs, number } = await repository.finish(workflowOf([{ uses: "./bundled" }], {}, name), {
    "bundled/action.yml": `runs: { using: node20, main: main.cjs }`,
    "bundled/main.cjs": bundle,
  });
  expect(logs).toContain(`sees ${instance.url} 127.0.0.1 v1 undefined`);
  const { artifacts } = await repository.get("/api/repos/workflow-runs/artifacts", { number });
  expect(artifacts).toMatchObject([{ name: "notes" }]);
});

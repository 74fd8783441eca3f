// The repositories and events of cases.ts.
//
// acme/app has the commits first, second and third on main, with an LFS file and the submodule acme/library, which has
// the submodule acme/nested. Pull request 1 is its own branch topic, and 2 is a fork's. A second server has acme/far.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sshUser } from "../repositories/ssh-user.ts";
import { javascriptAction, under } from "../support/actions.ts";
import { Repository } from "../support/repository.ts";
import { job, workflow } from "../support/scene.ts";
import { sh, writeFiles } from "../support/shell.ts";

const OPENED = { types: ["opened"] };
const EVENTS = {
  main: { on: { push: { branches: ["main"] } } },
  moving: { on: { push: { branches: ["moving"] } } },
  tag: { on: { push: { tags: ["v1"] } } },
  moved: { on: { push: { tags: ["moved"] } } },
  pull: { on: { pull_request: { ...OPENED, paths: ["topic.txt"] } } },
  target: { on: { pull_request_target: { ...OPENED, paths: ["topic.txt"] } } },
  fork: { on: { pull_request_target: { ...OPENED, paths: ["patch.txt"] } } },
  afterFork: { on: { workflow_run: { workflows: ["patched"], types: ["completed"] } } },
};

/** Gives the job a home of its own, the probe, and an ssh that dials only the test's server. Its post step probes. */
function probeAction(sshPort) {
  const ssh = `#!/bin/sh
    exec ${Bun.which("ssh")} -F /dev/null "-oHostName=127.0.0.1" -p ${sshPort} -oIdentityAgent=none \\
      $(case "$*" in *StrictHostKeyChecking*) ;; *) echo -oStrictHostKeyChecking=no ;; esac) "$@"`;
  const main = `
    const fs = require("node:fs"), home = process.env.RUNNER_TEMP + "/home";
    fs.mkdirSync(home);
    fs.appendFileSync(process.env.GITHUB_ENV, "HOME=" + home + "\\n");
    fs.appendFileSync(process.env.GITHUB_PATH, __dirname + "\\n");`;
  const post = `require("node:child_process").execFileSync("probe", ["after.", process.env.FOLDER], { stdio: "inherit" });`;
  const probe = readFileSync(join(import.meta.dir, "probe.sh"), "utf8");
  return under(".github/probe", { ...javascriptAction({ main, post }), probe, ssh });
}

function jobFor({ version = "v7", path = ".", steps, with: inputs = {} }, { label, isReal }) {
  const uses = isReal ? `$/.github/${version}` : `actions/checkout@${version}`;
  const own = (steps ?? [inputs]).map((step) => (typeof step === "string" ? { run: step } : { uses, with: step }));
  own.findLast((step) => step.uses).id = "checkout";
  const report = `probe "" "$FOLDER"; echo "> ref=\${{ steps.checkout.outputs.ref }}"
    echo "> output=$(git -C "$FOLDER" log -1 --format=%s "\${{ steps.checkout.outputs.commit }}" -- 2> /dev/null)"`;
  return job({
    "runs-on": label,
    env: { FOLDER: path },
    // The real action goes by another name here, so the runner would check out first.
    ...(isReal && { reviewos: { checkout: false } }),
    steps: [{ uses: "$/.github/probe" }, ...own, { run: report }],
  });
}

/** Starts a job named `VARIANT-INDEX` for each case and variant. `real` is a clone of actions/checkout. */
export async function startCases(instance, otherInstance, cases, variants, real) {
  const app = await emptyRepository(instance, "app");
  const far = await emptyRepository(otherInstance, "far");
  await far.push({ "far.txt": "" }, { message: "far" });
  const key = await sshUser(instance.admin);
  await key.ssh();
  const hostKey = readFileSync(`${key.file}.hosts`, "utf8");
  const secrets = { READER: instance.admin.token, FAR: far.caller.token, SSH_KEY: readFileSync(key.file, "utf8") };
  for (const [name, value] of Object.entries(secrets)) await app.post("/api/repos/secrets", { name, value });

  await app.git("lfs", "install", "--local");
  const files = { "a/one.txt": "1\n", "b/two.txt": "2\n", "model.bin": "weights\n", "readme.txt": "one\n" };
  const first = await app.commit({ ...files, ".gitattributes": "*.bin filter=lfs -text\n" }, "first");
  const variables = { FIRST: first, HOST_KEY: hostKey, OTHER_SERVER: otherInstance.url };
  for (const [name, value] of Object.entries(variables)) await app.post("/api/repos/variables", { name, value });
  await app.git("push", "--quiet", app.remote, "main", "main:refs/builds/7");

  for (const version of real ? ["v4", "v7"] : []) {
    const unpack = 'git -C "$0" archive --prefix=".github/$1/" "$1" action.yml dist | tar -x';
    await sh(["sh", "-c", unpack, real, version], { cwd: app.tree });
  }
  const sshPort = instance.app.settings.ssh_listen.split(":")[1];
  await writeFiles(app.tree, { ...workflowFiles(cases, variants), ...probeAction(sshPort) });
  await addSubmodule(app, "library", "git@127.0.0.1:acme/library.git", await makeLibrary(instance));
  const second = await app.commit({ "readme.txt": "two\n" }, "second");
  await app.commit({ "readme.txt": "three\n" }, "third");
  for (const name of ["v1", "moved"]) await app.git("tag", "--message", "Release", name, second);
  for (const name of ["light", "v1.1", "topic"]) await app.git("tag", name, first);
  // More than three tags in one push would start no runs.
  await app.git(
    "push",
    "--quiet",
    app.remote,
    "main",
    `${second}:refs/heads/moving`,
    "refs/tags/v1",
    "refs/tags/moved",
  );
  await app.git("push", "--quiet", "--tags", app.remote);

  const quiet = await app.commit({}, "[skip ci]");
  const moves = ["refs/heads/moving", "refs/heads/topic-two/x", "refs/tags/moved"].map((ref) => `+${quiet}:${ref}`);
  await app.git("push", "--quiet", app.remote, ...moves);
  await openPulls(app);
  return app;
}

function workflowFiles(cases, variants) {
  const idle = { idle: job({ if: "false" }) };
  const patched = workflow(idle, { name: "patched", on: { pull_request: { paths: ["patch.txt"] } } });
  const files = { ".github/workflows/patched.yml": patched };
  for (const variant of variants) {
    for (const [event, keys] of Object.entries(EVENTS)) {
      const jobs = cases.flatMap((each, index) => {
        const isWanted = (each.on ?? "main") === event && !(variant.isReal && each.unlikeReal);
        return isWanted ? [[`${variant.name}-${index}`, jobFor(each, variant)]] : [];
      });
      if (jobs.length > 0)
        files[`.github/workflows/${variant.name}-${event}.yml`] = workflow(Object.fromEntries(jobs), keys);
    }
  }
  return files;
}

async function openPulls(app) {
  const stranger = app.instance.user("stranger");
  await app.post("/api/repos/collaborators", { user: "stranger", role: "read" });
  await app.as(stranger).post("/api/repos/forks");
  const fork = new Repository(stranger, "stranger", app.name, app.tree);
  const pulls = [
    [app, "topic", "topic"],
    [fork, "patch", "stranger:patch"],
  ];
  for (const [source, branch, head] of pulls) {
    await app.git("checkout", "--quiet", "--detach", "main~");
    await source.push({ [`${branch}.txt`]: "" }, { ref: `refs/heads/${branch}`, message: branch });
    await app.as(source.caller).post("/api/repos/pulls", { title: branch, head });
  }
  await app.instance.quiet();
  for (const { number, state } of await app.runs()) {
    if (state === "waiting") await app.post("/api/repos/workflow-runs/approve-fork", { number });
  }
  await app.instance.quiet();
}

async function makeLibrary(instance) {
  const nested = await emptyRepository(instance, "nested");
  const library = await emptyRepository(instance, "library");
  await library.commit({ "library.txt": "" });
  await addSubmodule(library, "nested", "../nested.git", await nested.push({ "nested.txt": "" }));
  return library.push({}, { ref: "refs/heads/trunk", message: "library" });
}

async function addSubmodule(repository, path, url, commit) {
  await writeFiles(repository.tree, { ".gitmodules": `[submodule "${path}"]\n\tpath = ${path}\n\turl = ${url}\n` });
  await sh(["mkdir", join(repository.tree, path)]);
  await repository.git("update-index", "--add", "--cacheinfo", `160000,${commit},${path}`);
}

async function emptyRepository({ admin }, name) {
  await admin.post("/api/repos", { owner: admin.name, repo: name, private: true });
  return Repository.init(admin, admin.name, name);
}

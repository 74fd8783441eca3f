import { join } from "node:path";
import { makeWorkingTree, placeFirstCommit } from "./first-commit.ts";
import { tryQuickPush } from "./quick-push.ts";
import { capture, sh, until, writeFiles } from "./shell.ts";

const FINISHED = ["succeeded", "failed", "cancelled", "skipped"];

function newTreePath({ instance }, name) {
  return join(instance.root, "trees", instance.uniqueName(name));
}

/** A repository on the server, as one caller sees it, with a working tree of its own. */
export class Repository {
  constructor(caller, owner, name, tree) {
    Object.assign(this, { caller, owner, name, tree, instance: caller.instance, path: `/${owner}/${name}` });
  }

  static async init(caller, owner, name) {
    const tree = newTreePath(caller, name);
    await sh(["git", "init", "--quiet", "--initial-branch=main", tree]);
    return new Repository(caller, owner, name, tree);
  }

  /** The server's must exist, and be empty. */
  static async withFirstCommit(caller, owner, name) {
    const repository = new Repository(caller, owner, name, newTreePath(caller, name));
    await makeWorkingTree(repository.tree);
    const { app } = caller.instance;
    if (app) await placeFirstCommit(app, repository);
    else await repository.git("push", "--quiet", repository.remote, "main");
    return repository;
  }

  /** The same repository and working tree, used by somebody else. */
  as(caller) {
    return new Repository(caller, this.owner, this.name, this.tree);
  }

  get remote() {
    const { token, name = "nobody" } = this.caller;
    return `${this.instance.url.replace("//", token ? `//${name}:${token}@` : "//")}${this.path}.git`;
  }

  get(path, fields) {
    return this.caller.get(path, { owner: this.owner, repo: this.name, ...fields });
  }

  post(path, fields) {
    return this.caller.post(path, { owner: this.owner, repo: this.name, ...fields });
  }

  async attach(name, body) {
    const query = new URLSearchParams({ owner: this.owner, repo: this.name, name });
    const headers = { authorization: `Bearer ${this.caller.token}`, "content-type": "application/octet-stream" };
    const sent = await fetch(`${this.instance.url}/api/repos/attachments?${query}`, { method: "POST", headers, body });
    return sent.json();
  }

  git(...args) {
    return sh(["git", "-c", "maintenance.auto=false", ...args], { cwd: this.tree });
  }

  async commit(files, message) {
    return (await this.#commit(files, message)).sha;
  }

  async #commit(files, message = "Change files") {
    await writeFiles(this.tree, files);
    await this.git("add", "--all", "--force");
    await this.git("commit", "--quiet", "--allow-empty", "--message", message);
    const [sha, parent] = (await this.git("rev-parse", "HEAD", "HEAD^@")).split("\n");
    return { sha, parent };
  }

  /** Returns git's status and output, whether or not the push is taken. */
  tryPush(...refspecs) {
    return capture(["git", "push", this.remote, ...refspecs], { cwd: this.tree });
  }

  /** Commits on top of HEAD, pushes that to `ref`, and returns the commit. */
  async push(files, { ref = "refs/heads/main", message } = {}) {
    const commit = await this.#commit(files, message);
    if (!(await tryQuickPush(this, ref, commit))) await this.git("push", "--quiet", this.remote, `HEAD:${ref}`);
    return commit.sha;
  }

  /** Pushes the text as .github/workflows/ci.yml, and returns the run that this starts. */
  async start(workflow, files = {}, options = {}) {
    const sha = await this.push({ ".github/workflows/ci.yml": workflow, ...files }, options);
    const run = (await this.runs({ sha, event: "push" })).at(-1);
    if (!run) throw new Error("the push started no run");
    return this.run(run.number);
  }

  /** As `start`, but waits for the run to end, and adds the text of its logs. */
  async finish(...parameters) {
    const run = await this.reaches((await this.start(...parameters)).number);
    return { ...run, logs: await this.logs(run) };
  }

  async runs(filter) {
    return (await this.get("/api/repos/workflow-runs", filter)).runs;
  }

  /** With `states`, a table of each job's name and state, and `job(name)`. */
  async run(number, attempt) {
    const { run } = await this.get("/api/repos/workflow-runs/show", { number, attempt });
    const states = Object.fromEntries(run.jobs.map(({ name, state }) => [name, state]));
    return { ...run, states, job: (wanted) => run.jobs.find(({ name }) => name === wanted) };
  }

  reaches(number, states = FINISHED, seconds = 240) {
    let run;
    const describe = () =>
      `run ${number} to be ${states}: ${JSON.stringify(run?.jobs.map((job) => [job.name, job.state, job.reason]))}`;
    const probe = async () => {
      run = await this.run(number);
      return states.includes(run.state) && run;
    };
    return until(describe, probe, seconds);
  }

  async logs({ jobs }) {
    const logs = jobs.map(({ id }) => this.get("/api/repos/workflow-runs/log", { job: id, format: "text" }));
    return (await Promise.all(logs)).join("\n");
  }
}

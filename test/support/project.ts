import { knownSha } from "../../src/forge/refs.ts";
import { findRepository } from "../../src/forge/repositories.ts";
import { Repository } from "./repository.ts";

export const WORKFLOW = ".github/workflows/ci.yml";

/** A workflow whose jobs do nothing, for a stub runner to decide on. */
export function workflow(on, jobs = { test: {} }) {
  const filled = Object.entries(jobs).map(([key, job]) => {
    return [key, job.uses ? job : { "runs-on": "ubuntu-latest", steps: [{ run: "true" }], ...job }];
  });
  return JSON.stringify({ on, jobs: Object.fromEntries(filled) }, null, 2);
}

export function numbered(length) {
  return Array.from({ length }, (_, index) => `line ${index + 1}\n`).join("");
}

/** A repository with the short cuts that tests of pull requests need. */
export class Project extends Repository {
  static async create(instance, files, options) {
    const { caller, owner, name, tree } = await instance.repository(options);
    const project = new Project(caller, owner, name, tree);
    if (files) await project.push(files);
    return project;
  }

  as(caller) {
    return new Project(caller, this.owner, this.name, this.tree);
  }

  async withMember(caller, role = "write") {
    await this.post("/api/repos/collaborators", { user: caller.name, role });
    return this.as(caller);
  }

  /** The fork shares the working tree. */
  async forkedBy(caller) {
    await this.as(caller).post("/api/repos/forks");
    return new Project(caller, caller.name, this.name, this.tree);
  }

  /** Commits on top of the server's branch, or for a new one on top of main, and pushes that. */
  async change(branch, files, message) {
    const { app } = this.instance;
    const stored = findRepository(app.db, this.owner, this.name);
    const start = knownSha(app.db, stored, `refs/heads/${branch}`) ?? knownSha(app.db, stored, "refs/heads/main");
    const checkOut = () => this.git("checkout", "--quiet", "--force", "--detach", start);
    // The working tree has it already, unless it was made on the server.
    await checkOut().catch(() => this.git("fetch", "--quiet", this.remote, start).then(checkOut));
    return this.push(files, { ref: `refs/heads/${branch}`, message });
  }

  async propose(branch, files, fields = {}) {
    await this.change(branch, files, `Change ${branch}`);
    return (await this.post("/api/repos/pulls", { title: `Add ${branch}`, head: branch, base: "main", ...fields }))
      .pull;
  }

  async pull({ number }) {
    return (await this.get("/api/repos/pulls/show", { number })).pull;
  }

  async merge({ number }, fields) {
    return (await this.post("/api/repos/pulls/merge", { number, ...fields })).pull;
  }

  review({ number }, verdict, fields) {
    return this.post("/api/repos/pulls/reviews", { number, verdict, body: "Reviewed.", ...fields });
  }

  protect(rule) {
    return this.post("/api/repos/branch-protection", { branch: "main", ...rule });
  }

  report(sha, name, state = "succeeded") {
    return this.post("/api/repos/checks", { sha, name, state });
  }

  async tip(ref = "refs/heads/main") {
    return (await this.git("ls-remote", this.remote, ref)).split("\t")[0] || undefined;
  }

  /** Fetches the ref, and returns `git log` of it in this format, one line to a commit. */
  async log(ref, format, ...options) {
    await this.git("fetch", "--quiet", this.remote, ref);
    return (await this.git("log", `--format=${format}`, ...options, "FETCH_HEAD")).split("\n");
  }
}

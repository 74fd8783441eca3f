import { Project } from "../support/project.ts";

export function commit(number) {
  return String(number).padStart(40, "a");
}

/** `results` maps each name to its result, or to its fields. */
export function cases(results) {
  return Object.entries(results).map(([name, given]) => {
    return typeof given === "string" ? { name, result: given } : { name, result: "passed", ...given };
  });
}

/** A repository to which another CI reports. */
export class Tested extends Project {
  static async create(...parameters) {
    return Object.setPrototypeOf(await Project.create(...parameters), Tested.prototype);
  }

  ingest(fields) {
    const defaults = { suite: "unit", sha: commit(1), branch: "main", key: crypto.randomUUID(), format: "junit" };
    return this.post("/api/repos/tests/ingest", { ...defaults, ...fields });
  }

  record(results, fields) {
    return this.ingest({ format: "json", report: { tests: cases(results) }, ...fields });
  }

  async view(view, fields) {
    return (await this.get("/api/repos/tests", { view, ...fields }))[view];
  }

  async test(name) {
    return (await this.view("states", { q: name }))[0];
  }

  async quarantine(name, fields) {
    const change = { state: "muted", reason: "Races the clock", review_on: "2999-01-01", ...fields };
    return this.post("/api/repos/tests/state", { test: (await this.test(name)).id, ...change });
  }

  /** Returns the function that gives the events of this type from now on. */
  listen(type) {
    const events = [];
    this.instance.app.outbox.subscribe(crypto.randomUUID(), type, (event) => void events.push(event));
    return async () => {
      await this.instance.quiet();
      return events;
    };
  }
}

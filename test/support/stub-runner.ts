/** Speaks the runner protocol and runs nothing, so that a test decides what happens to each job, and when. */
export class StubRunner {
  constructor(url, token) {
    Object.assign(this, { url, token });
  }

  static async register(url, token, profile) {
    const runner = new StubRunner(url, token);
    runner.name = (await runner.send("register", token, { labels: ["ubuntu-latest"], ...profile })).name;
    return runner;
  }

  /** A refusal throws "409 The message". */
  async send(route, credential, message = {}) {
    const headers = { authorization: `Bearer ${credential}`, "reviewos-protocol": "1" };
    const response = await fetch(`${this.url}/api/runner/${route}`, {
      method: "POST",
      headers,
      body: JSON.stringify(message),
    });
    const body = await response.json();
    if (!response.ok) throw new Error(`${response.status} ${body.error.message}`);
    return body;
  }

  /** The assignment, or null if nothing can be taken. */
  async claim(waitSeconds = 0) {
    return (await this.send("claim", this.token, { wait_seconds: waitSeconds })).job;
  }

  async claimAll() {
    const jobs = [];
    for (let job = await this.claim(); job; job = await this.claim()) jobs.push(job);
    return jobs;
  }

  report(job, outcome = "succeeded", { outputs = {}, ...rest } = {}) {
    return this.send("report", job.credential, { outcome, outputs: Object.entries(outputs), ...rest });
  }

  /** Takes and reports jobs until none is left. `outcomes` is by job name. Returns the names, in order. */
  async drain(outcomes = {}) {
    const names = [];
    for (let job = await this.claim(); job; job = await this.claim()) {
      names.push(job.name);
      await this.report(job, outcomes[job.name]);
    }
    return names;
  }
}

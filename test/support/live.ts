// For tests of live pages.

import { createSignInLink } from "../../src/accounts/sessions.ts";
import { applyDelta } from "../../src/common/html-delta.ts";
import { until } from "./shell.ts";

/** A job that a stub runner holds, whose steps and output the test decides. */
export class ScriptedJob {
  #chunk = 0;

  static async claim(runner) {
    return Object.assign(new ScriptedJob(), { runner, assignment: await runner.claim() });
  }

  get id() {
    return this.assignment.id;
  }

  send(fields) {
    return this.runner.send("logs", this.assignment.credential, { chunk: this.#chunk++, blocks: [], ...fields });
  }

  step(number, state, fields) {
    const times = { started_at: Date.now(), finished_at: state === "running" ? undefined : Date.now() };
    return this.send({ steps: [{ number, name: `Step ${number}`, state, ...times, ...fields }] });
  }

  /** A line is its text, or its kind and text. */
  print(step, ...lines) {
    const blocks = lines.map((line) => {
      const [kind, text] = typeof line === "string" ? ["output", line] : line;
      return { step, at: Date.now(), kind, text: `${text}\n` };
    });
    return this.send({ blocks });
  }

  finish(outcome) {
    return this.runner.report(this.assignment, outcome);
  }
}

/** `line 1` and so on, as one text. */
export function numberedLines(first, last) {
  return Array.from({ length: last - first + 1 }, (_, index) => `line ${first + index}`).join("\n");
}

export async function sessionCookie({ instance, account }) {
  const signedIn = await fetch(createSignInLink(instance.app, account), { redirect: "manual" });
  return signedIn.headers.get("set-cookie").split(";")[0];
}

/** A live page's stream, read as the script reads it. `page` is the latest drawing, and `lines` every block so far. */
export class LiveReader {
  page = "";
  lines = "";
  updates = [];
  #leaving = new AbortController();

  static async open(url, headers = {}) {
    const reader = new LiveReader();
    const init = { headers: { accept: "text/event-stream", ...headers }, signal: reader.#leaving.signal };
    reader.response = await fetch(url, init);
    reader.ended = reader.#read();
    await until("the first update", () => reader.updates.length > 0);
    return reader;
  }

  async #read() {
    let unfinished = "";
    try {
      for await (const text of this.response.body.pipeThrough(new TextDecoderStream())) {
        const events = (unfinished + text).split("\n\n");
        unfinished = events.pop();
        for (const event of events) this.#apply(JSON.parse(event.slice("data: ".length)));
      }
    } catch (error) {
      if (!this.#leaving.signal.aborted) throw error;
    }
  }

  #apply(update) {
    if (update.page) this.page = applyDelta(this.page, update.page);
    this.version = update.version ?? this.version;
    this.lines += update.lines ?? "";
    this.updates.push(update);
  }

  sees(text) {
    return until(text, () => (this.page + this.lines).includes(text));
  }

  [Symbol.dispose]() {
    this.#leaving.abort();
  }
}

// A server under measurement, and the requests that are made of it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { hasBusyChild, processorMilliseconds } from "../usage.ts";

export const OWNER = "bench";
export const LABEL = "stub";

export function range(length) {
  return Array.from({ length }, (_, index) => index);
}

export async function request(url, init = {}) {
  const response = await fetch(url, { redirect: "error", ...init });
  const body = await response.text();
  if (!response.ok) throw new Error(`${response.status} ${new URL(url).pathname}: ${body.slice(0, 200)}`);
  return body;
}

/** A GET without a body, and a POST with one. */
export async function requestJson(url, headers, body, signal) {
  const init = { method: body ? "POST" : "GET", headers: { ...headers, "content-type": "application/json" }, signal };
  return JSON.parse((await request(url, { ...init, body: body && JSON.stringify(body) })) || "null");
}

export async function poll(what, interval, attempt, seconds = 180) {
  for (const deadline = performance.now() + 1000 * seconds; performance.now() < deadline; ) {
    const next = performance.now() + interval;
    const found = await attempt();
    if (found) return found;
    await Bun.sleep(Math.max(next - performance.now(), 0));
  }
  throw new Error(`waited ${seconds} s for ${what}`);
}

export class Server {
  constructor(home) {
    const listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
    Object.assign(this, { home, port: listener.port, url: `http://127.0.0.1:${listener.port}` });
    listener.stop(true);
    this.options = { cwd: home, env: { PATH: process.env.PATH, HOME: home, TMPDIR: home } };
  }

  async cli(...args) {
    const child = Bun.spawn(this.command(args), { ...this.options, stderr: "pipe" });
    const [output, complaint] = await Promise.all([child.stdout.text(), child.stderr.text()]);
    if ((await child.exited) !== 0) throw new Error(`${args.join(" ")} failed: ${complaint}${output}`);
    return output.trim();
  }

  /** Returns the milliseconds from spawning it to the first 200 for its home page. */
  async start(...flags) {
    const log = join(this.home, "server.log");
    const started = performance.now();
    const command = this.command([...this.serveArguments, ...flags]);
    this.child = Bun.spawn(command, { ...this.options, stdout: "ignore", stderr: Bun.file(log) });
    await poll("the server to answer", 5, () => {
      if (this.child.exitCode !== null) throw new Error(`the server exited: ${readFileSync(log, "utf8")}`);
      return request(this.url).catch(() => undefined);
    });
    return performance.now() - started;
  }

  /** Waits until it has no work left over from an earlier load, which would count against whatever comes next. */
  async settled() {
    const isIdle = async () => {
      const before = processorMilliseconds(this.child.pid);
      await Bun.sleep(150);
      return processorMilliseconds(this.child.pid) - before <= 10 && !hasBusyChild(this.child.pid);
    };
    await poll("the server to be idle", 0, isIdle, 300);
  }

  async stop(signal = "SIGTERM") {
    this.child?.kill(signal);
    await this.child?.exited;
  }

  [Symbol.asyncDispose]() {
    return this.stop("SIGKILL");
  }

  get authorization() {
    return { authorization: `token ${this.token}` };
  }
}

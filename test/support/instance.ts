import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { runRunner } from "../../runner/runner.ts";
import { RunnerSettings } from "../../runner/settings.ts";
import { createAccount } from "../../src/accounts/accounts.ts";
import { ALL_SCOPES } from "../../src/accounts/scopes.ts";
import { createToken } from "../../src/accounts/tokens.ts";
import { mapValues } from "../../src/common/json.ts";
import { createRunner } from "../../src/fleet/runners.ts";
import { BACKGROUND_WORK } from "../../src/server/background/all.ts";
import { startServer } from "../../src/server/server.ts";
import { openApp } from "../../src/store/app.ts";
import { systemReadings } from "../../src/store/clock.ts";
import { Caller } from "./caller.ts";
import { makeDataFolder } from "./empty-database.ts";
import { StubRunner } from "./stub-runner.ts";

/** A real server on a loopback port, in this process, so that a test can move its clock and read its database. */
export class Instance {
  #skew = { wall: 0, elapsed: 0, awake: 0 };
  #runners = [];
  #names = 0;
  #readSystem;
  #heldReadings;
  /** A test may replace it, to have each request that arrives handled inside something of its own. */
  aroundRequest = (handle) => handle();
  /** A test may choose those that run by themselves from the next restart on. */
  sweeps;

  /** `settings` has the keys of reviewos.toml. The administrator is `instance.admin`, named "acme". */
  static async start(settings = {}) {
    const instance = new Instance();
    instance.root = await mkdtemp(join(tmpdir(), "reviewos-test-"));
    instance.settings = { listen: "127.0.0.1:0", ...settings };
    makeDataFolder(join(instance.root, "data"));
    await instance.#serve();
    instance.admin = instance.user("acme", { isAdmin: true });
    instance.anonymous = new Caller(instance);
    return instance;
  }

  async #serve() {
    const read = systemReadings();
    const readClock = () => {
      const readings = read();
      return mapValues(this.#heldReadings ?? readings, (value, measure) => value + this.#skew[measure]);
    };
    this.#readSystem = read;
    this.app = openApp(join(this.root, "data"), this.settings, { readClock, synchronous: "OFF" });
    const wrap = (handler) => (request, server) => this.aroundRequest(() => handler(request, server));
    this.server = await startServer(this.app, wrap, this.sweeps);
    this.url = this.server.localUrl;
    this.settings.listen = new URL(this.url).host;
  }

  /** Stops the server, does something while it is down, and starts it again on the same port. */
  async restart(whileDown = () => {}) {
    await this.server.stop();
    this.app.db.close();
    await whileDown();
    await this.#serve();
  }

  user(name, { isAdmin = false } = {}) {
    const account = createAccount(this.app, name, "user", isAdmin);
    return new Caller(this, account, createToken(this.app, account, { name: "test", scopes: ALL_SCOPES }));
  }

  uniqueName(prefix) {
    return `${prefix}-${++this.#names}`;
  }

  /** A new repository of the administrator's. See `Caller.repository`. */
  repository(options) {
    return this.admin.repository(options);
  }

  /** The real runner, with no isolation unless that is asked for. `settings` has the keys of runner.toml. */
  startRunner(settings = {}) {
    const name = settings.name ?? this.uniqueName("runner");
    const folders = { work: join(this.root, name), tool_cache: join(this.root, "tools") };
    const parsed = v.parse(RunnerSettings, {
      url: this.url,
      name,
      capacity: 8,
      container_engine: "none",
      isolation: "host",
      ...folders,
      ...settings,
    });
    const stop = new AbortController();
    const controls = { drain: stop.signal, abandon: stop.signal, say: () => {} };
    const done = runRunner(parsed, createRunner(this.app, name), controls);
    const runner = { name, settings: parsed, done, stop: () => Promise.resolve(stop.abort()).then(() => done) };
    this.#runners.push(runner);
    return runner;
  }

  /** A runner that the test drives one message at a time. */
  stubRunner(profile = {}, name = this.uniqueName("stub")) {
    return StubRunner.register(this.url, createRunner(this.app, name), profile);
  }

  /** Until the result is disposed of, the server's clock moves only when the test moves it. */
  holdClock() {
    this.#heldReadings = this.#readSystem();
    return { [Symbol.dispose]: () => (this.#heldReadings = undefined) };
  }

  /** Time that the server lives through. */
  skipTime(milliseconds) {
    this.pauseFor(milliseconds);
    this.#skew.awake += milliseconds;
  }

  /** Time that passes while the server is stopped, as by SIGSTOP. */
  pauseFor(milliseconds) {
    this.stepClock(milliseconds);
    this.#skew.elapsed += milliseconds;
  }

  /** Sets the date forward or back. No time passes. */
  stepClock(milliseconds) {
    this.#skew.wall += milliseconds;
  }

  /** Moves the clock, runs every sweep once, and waits for the events that follow. */
  async passTime(milliseconds) {
    this.app.clock.check();
    this.skipTime(milliseconds);
    this.app.clock.check();
    for (const sweep of BACKGROUND_WORK.flatMap((work) => work.sweeps ?? [])) await sweep.run(this.app);
    await this.quiet();
  }

  /** Waits until every event so far has been acted on. */
  quiet() {
    return this.app.outbox.idle();
  }

  async stop() {
    await Promise.allSettled(this.#runners.map((runner) => runner.stop()));
    await this.server.stop();
    this.app.db.close();
    await rm(this.root, { recursive: true, force: true });
  }

  [Symbol.asyncDispose]() {
    return this.stop();
  }
}

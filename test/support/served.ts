import { join } from "node:path";
import { capture, cleanEnv, REVIEWOS, sh, until } from "./shell.ts";

export function reviewos(args, options) {
  return capture([...REVIEWOS, ...args], options);
}

/** A reviewos process that goes on running. `output` is all that it has printed. */
export class Running {
  output = "";

  constructor(args, { cwd, env, program = REVIEWOS } = {}) {
    this.child = Bun.spawn([...program, ...args], { cwd, env: cleanEnv(env), stderr: "pipe" });
    for (const stream of [this.child.stdout, this.child.stderr]) void this.#collect(stream);
  }

  async #collect(stream) {
    for await (const bytes of stream) this.output += Buffer.from(bytes).toString();
  }

  /** Waits for the pattern, and returns its first group. */
  async prints(pattern) {
    const match = await until(
      () => `${pattern} in: ${this.output}`,
      () => pattern.exec(this.output),
    );
    return match[1] ?? match[0];
  }

  stop(signal = "SIGTERM") {
    this.child.kill(signal);
    return this.child.exited;
  }

  [Symbol.asyncDispose]() {
    return this.stop();
  }
}

/** `reviewos serve` on a free port, with its data and its runner's files under `root`. */
export async function serve(root, flags = [], env = {}) {
  const data = join(root, "data");
  const options = { cwd: root, env: { XDG_CACHE_HOME: join(root, "cache"), ...env } };
  const server = new Running(["serve", "--data", data, "--listen", "127.0.0.1:0", ...flags], options);
  const admin = (...args) => sh([...REVIEWOS, "admin", ...args, "--data", data]);
  return Object.assign(server, { data, admin, url: await server.prints(/is serving (\S+)\n/) });
}

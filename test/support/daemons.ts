import { openSync } from "node:fs";
import { join } from "node:path";
import { until } from "./shell.ts";

export function freePorts(amount) {
  const listeners = Array.from({ length: amount }, () => {
    return Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  });
  const ports = listeners.map(({ port }) => port);
  for (const listener of listeners) listener.stop(true);
  return ports;
}

/** Outside programs that a test keeps running, each with its log in `folder`. */
export class Daemons {
  #children = [];

  constructor(folder) {
    this.folder = folder;
  }

  /** `flags` become `--name=value`. It inherits nothing but PATH, so no proxy or cloud setting reaches it. */
  async start(command, flags, isReady = async () => true) {
    const log = join(this.folder, `${command[0]}.log`);
    const output = openSync(log, "a");
    const argv = [...command, ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)];
    const env = { PATH: process.env.PATH, HOME: this.folder };
    const child = Bun.spawn(argv, { cwd: this.folder, env, stdio: ["ignore", output, output] });
    this.#children.push(child);
    await until(`${command[0]} to be ready`, async () => {
      if (child.exitCode !== null) {
        throw new Error(`${command[0]} exited: ${(await Bun.file(log).text()).slice(-2000)}`);
      }
      return isReady().catch(() => false);
    });
  }

  async stop() {
    for (const child of this.#children) child.kill("SIGKILL");
    await Promise.all(this.#children.map(({ exited }) => exited));
  }
}

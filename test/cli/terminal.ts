import { join } from "node:path";
import { reviewos } from "../support/served.ts";
import { cleanEnv, REVIEWOS } from "../support/shell.ts";

/** Somebody at a shell, with a home folder of their own. */
export class Person {
  constructor(root, cwd = root) {
    Object.assign(this, { root, cwd, env: { XDG_CONFIG_HOME: join(root, "config"), NO_COLOR: "" } });
  }

  in(cwd) {
    return new Person(this.root, cwd);
  }

  /** `line` is split at its spaces, unless it is a list. */
  tries(line, { env, input } = {}) {
    return reviewos(wordsOf(line), { cwd: this.cwd, env: { ...this.env, ...env }, input });
  }

  /** Returns what was printed, and throws if the command fails. */
  async runs(line, options) {
    const { status, stdout, stderr } = await this.tries(line, options);
    if (status !== 0) throw new Error(`reviewos ${line} exited ${status}: ${stderr}${stdout}`);
    return stdout;
  }

  async reads(line, options) {
    return JSON.parse(await this.runs([...wordsOf(line), "--json"], options));
  }

  /** On a real terminal. `typed` is entered once something has been printed, and `onScreen` gets all so far. */
  async sees(line, { env, typed, onScreen } = {}) {
    let screen = "";
    const closed = Promise.withResolvers();
    const data = (terminal, bytes) => {
      if (typed && !screen) terminal.write(`${typed}\r`);
      screen += Buffer.from(bytes).toString();
      onScreen?.(screen);
    };
    const terminal = { cols: 100, rows: 30, data, exit: closed.resolve };
    const options = { cwd: this.cwd, env: cleanEnv({ ...this.env, ...env }), terminal };
    await Promise.all([Bun.spawn([...REVIEWOS, ...wordsOf(line)], options).exited, closed.promise]);
    return screen;
  }
}

function wordsOf(line) {
  return Array.isArray(line) ? line : line.split(" ");
}

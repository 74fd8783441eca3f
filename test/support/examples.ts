// Follows a page of the manual as its reader would. A code block whose first line is a comment with a path is a file to
// save, and a `console` block has commands, each followed by what it prints. `…` stands for any text, or any lines.
import { join } from "node:path";
import { capture, writeFiles } from "./shell.ts";

/** In the page's order: `{ path, content }` for a file, and `{ command, shown }` for a command. */
export function stepsOf(page) {
  return [...page.matchAll(/^```(\w+)\n(.*?)^```/gms)].flatMap(([, language, content]) => {
    if (language === "console") return commandsOf(content);
    const path = /^(?:#|\/\/) ([\w-]*[./][\w./-]+)\n/.exec(content)?.[1];
    return path ? [{ path, content }] : [];
  });
}

function commandsOf(block) {
  const [, ...entries] = block.split(/^\$ /m);
  return entries.map((entry) => {
    // A command goes on past a line that ends with a backslash or a pipe.
    const [, command, shown] = /^(.*?[^\\|])\n(.*)/s.exec(entry);
    return { command, shown };
  });
}

/** What differs from one time to the next, and what stands for it. */
const VARYING = [
  [/\d{4}-\d\d-\d\d(T[\d:.]+Z)?/g, "DATE"],
  [/\b(?=[a-f]*\d|[a-f]{7}\b)[\da-f]{7,64}\b/g, "ID"],
  [/\b(\d+m )?\d+(\.\d+)? ?m?s\b/g, "TIME"],
  [/[ \t]+/g, " "],
  [/ $/gm, ""],
];

function steady(text) {
  return VARYING.reduce((result, [pattern, word]) => result.replace(pattern, word), text).trimEnd();
}

export function agrees(printed, shown) {
  const lines = steady(shown).split("\n");
  const patterns = lines.map((line) =>
    line.trim() === "…" ? "(?:.*\n)*" : `${line.split("…").map(RegExp.escape).join(".*")}\n`,
  );
  return new RegExp(`^${patterns.join("")}$`).test(`${steady(printed)}\n`);
}

/** A shell that keeps its folder and its exported variables. `names` pairs what the page says with what is so here. */
export class Reader {
  constructor(home, env, names) {
    Object.assign(this, { cwd: home, state: join(home, ".exported"), env: { ...env, HOME: home }, names });
  }

  save(path, content) {
    return writeFiles(this.cwd, { [path]: this.#asReal(content) });
  }

  async type(command) {
    const script = `touch ${this.state}; . ${this.state}; trap 'export -p > ${this.state}; pwd >&3' EXIT; exec 3>&2 2>&1`;
    const { stdout, stderr, status } = await capture(["bash", "-c", `${script}\n${this.#asReal(command)}`], this);
    this.cwd = stderr.trim();
    return { status, printed: this.asShown(stdout) };
  }

  #asReal(input) {
    return this.names.reduce((text, [shown, real]) => text.replaceAll(shown, real), input);
  }

  asShown(output) {
    return this.names.reduce((text, [shown, real]) => text.replaceAll(real, shown), output);
  }
}

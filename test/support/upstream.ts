import { join } from "node:path";
import { scratchFolder, sh, writeFiles } from "./shell.ts";

/** An actions host that is a folder of repositories. */
export class Upstream {
  static async create() {
    const folder = await scratchFolder();
    const settings = {
      actions_host: "actions.example",
      actions_origin: { "actions.example": `file://${folder.path}` },
    };
    return Object.assign(new Upstream(), folder, { settings });
  }

  /** Commits the files to owner/name, moves its tag v1 there, and returns the commit. */
  async publish(name, files) {
    const cwd = join(this.path, name);
    await writeFiles(cwd, files);
    await sh(["sh", "-c", "git init -q && git add -A && git commit -qm Release && git tag -f v1"], { cwd });
    return sh(["git", "rev-parse", "HEAD"], { cwd });
  }
}

export function composite(...steps) {
  return { "action.yml": `runs: { using: composite, steps: [${steps.join(", ")}] }` };
}

export function workflowUsing(uses, event = "push") {
  return `on: ${event}\njobs: { only: { runs-on: ubuntu-latest, steps: [{ uses: "${uses}" }] } }`;
}

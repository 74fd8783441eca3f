import { publishAction } from "./actions.ts";
import { scratchFolder } from "./shell.ts";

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

  publish(name, files) {
    return publishAction(this.path, name, files);
  }
}

export function composite(...steps) {
  return { "action.yml": `runs: { using: composite, steps: [${steps.join(", ")}] }` };
}

export function workflowUsing(uses, event = "push") {
  return `on: ${event}\njobs: { only: { runs-on: ubuntu-latest, steps: [{ uses: "${uses}" }] } }`;
}

// Actions of our own, in git repositories that stand in for a marketplace.
import { join } from "node:path";
import { stringify } from "yaml";
import { sh, writeFiles } from "./shell.ts";

/** Commits the files to `origin/name` on main, tags that v1, and returns the commit. */
export async function publishAction(origin, name, files) {
  const cwd = join(origin, name);
  await writeFiles(cwd, files);
  for (const step of ["init -q -b main", "add -A", "commit -q -m Release", "tag -f v1"]) {
    await sh(["git", ...step.split(" ")], { cwd });
  }
  return sh(["git", "rev-parse", "HEAD"], { cwd });
}

/** A JavaScript action. `stages` has the code of its `main`, and of `pre` and `post` if it has them. */
export function javascriptAction(stages, { using = "node20", ...keys } = {}) {
  const entries = Object.keys(stages).map((stage) => [stage, `${stage}.js`]);
  return {
    "action.yml": stringify({ name: "Example", ...keys, runs: { using, ...Object.fromEntries(entries) } }),
    ...Object.fromEntries(entries.map(([stage, file]) => [file, stages[stage]])),
  };
}

export function compositeAction(steps, keys = {}) {
  return { "action.yml": stringify({ name: "Example", ...keys, runs: { using: "composite", steps } }) };
}

export function under(folder, files) {
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
}

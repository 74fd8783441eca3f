import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT } from "./shell.ts";

/** A case is a YAML header followed by files, each introduced by a line `-- path --`. */
export function readCases(folder) {
  const root = join(PROJECT, "fixtures/cases", folder);
  return [...new Bun.Glob("*.case").scanSync(root)].sort().map((name) => {
    const [header, ...sections] = readFileSync(join(root, name), "utf8").split(/^-- (.+) --\n/m);
    const files = {};
    for (let index = 0; index < sections.length; index += 2) files[sections[index]] = sections[index + 1];
    return [name.replace(".case", ""), { ...Bun.YAML.parse(header), files }];
  });
}

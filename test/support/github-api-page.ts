import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ENDPOINTS } from "../../src/server/github/endpoints.ts";
import { PROJECT } from "./shell.ts";

const LAST_SENTENCE = "writes it from the code.\n";

/** A row for each first word of a path, and for each second word after those that have many. */
function table(heading, endpoints) {
  const byPath = [...Map.groupBy(endpoints, ({ path }) => path)].sort(([a], [b]) => (a < b ? -1 : 1));
  const subjects = Map.groupBy(byPath, ([path]) => /^(?:\/actions|\/git)?\/?[^/]*/.exec(path)[0]);
  const rows = [...subjects].map(([subject, paths]) => {
    const cells = paths.map(([path, served]) => {
      const methods = served.map(({ method }) => method).join(" ");
      return path === subject ? methods : `\`${path.slice(subject.length)}\` ${methods}`;
    });
    return `| \`${subject || "/"}\` | ${cells.join("<br>")} |`;
  });
  return [`| ${heading} | Methods, and paths below it |`, "| --- | --- |", ...rows].join("\n");
}

/** The page as it was written by hand, with the list after it. */
export function githubApiPage() {
  const [prose] = readFileSync(join(PROJECT, "docs/github-api.md"), "utf8").split(LAST_SENTENCE);
  const all = ENDPOINTS.map(({ method, template, isTopLevel }) => {
    return { method, isTopLevel, path: template.replace("/repos/{owner}/{repo}", "").replace("*", "") };
  });
  const { true: topLevel, false: inRepository } = Object.groupBy(all, ({ isTopLevel }) => isTopLevel);
  const tables = [table("Under `/repos/{owner}/{repo}`", inRepository), table("Elsewhere", topLevel)];
  return `${prose}${LAST_SENTENCE}\n${tables.join("\n\n")}\n`;
}

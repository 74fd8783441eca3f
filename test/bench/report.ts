// How the importer's report judges real workflows: bun test/bench/report.ts FOLDER [--items]
// FOLDER has a folder of workflow files for each repository, named OWNER+NAME.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { assumedServer } from "../../src/cli/import/github-judges.ts";
import { filesInFolder, judgeFiles } from "../../src/cli/import/github-report.ts";
import { percent } from "../../src/common/words.ts";
import { isToDo } from "../../src/imports/github/report/concerns.ts";

const [folder, flag] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder: bun test/bench/report.ts FOLDER [--items]");

// Every action is taken to resolve, as with an actions host. None is fetched, so only the table knows any of them.
const assumed = await assumedServer();
const ask = async (questions) => ({ ...(await assumed.ask(questions)), actions: questions.actions.map(() => null) });

const files = new Map();
for (const entry of readdirSync(folder, { withFileTypes: true }).filter((each) => each.isDirectory())) {
  const own = filesInFolder(join(folder, entry.name));
  for (const path of own.workflows) files.set(join(entry.name, path), []);
  for (const item of await judgeFiles(own, entry.name.replace("+", "/"), { ...assumed, ask })) {
    for (const place of item.places) {
      files.get(join(entry.name, place.replace(/:\d+$/, "")))?.push(item);
      if (flag === "--items") console.log([item.topic, item.message, join(entry.name, place)].join("\t"));
    }
  }
}

/** Items that differ only in a name are one obstacle. */
function obstacleOf({ topic, message }) {
  if (topic === "secret") return "A secret has to be set.";
  if (topic === "label") return `No runner for ${/windows|macos/.exec(message)?.[0] ?? "another label"}.`;
  if (topic === "permission") return "The job's token lacks a permission.";
  return message
    .replace(/^\S+ (will not resolve)/, "A called workflow $1")
    .replace(/looks for \S+/, "looks for another repository")
    .replace(/^\S+ (is not a well-known|is given|is not in this folder|runs in a container)/, "… $1");
}

function printShares(title, counts) {
  const all = [...files.values()];
  const share = (test) => `${all.filter(test).length} (${percent(all.filter(test).length / all.length)})`;
  const hasUnknown = (items) => items.some(({ topic }) => topic === "unknown");
  console.log(`\n${title}`);
  console.log(`  Nothing to do:   ${share((items) => !items.some(counts) && !hasUnknown(items))}`);
  console.log(`  Only unknowns:   ${share((items) => !items.some(counts) && hasUnknown(items))}`);
  console.log(`  Something to do: ${share((items) => items.some(counts))}`);
}

function printCommonest(title, counts) {
  const each = [...files.values()].flatMap((items) => [...new Set(items.filter(counts).map(obstacleOf))]);
  const ranked = [...Map.groupBy(each, (name) => name)].sort(([, a], [, b]) => b.length - a.length);
  console.log(`\n${title}`);
  for (const [name, { length }] of ranked.slice(0, 10)) console.log(`${String(length).padStart(5)}  ${name}`);
}

printShares(`${files.size} files, with one runner like this machine`, isToDo);
const isBeyondSetUp = (item) => isToDo(item) && !["secret", "label", "program"].includes(item.topic);
printShares("Once the secrets are set, and runners have the labels and programs", isBeyondSetUp);
printCommonest("The commonest obstacles, in files", isToDo);
printCommonest("The commonest unknowns, in files", ({ topic }) => topic === "unknown");

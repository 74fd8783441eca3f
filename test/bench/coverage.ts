// npm run bench:coverage: a million measured lines in each format, from the command to a pull request's figures.

import { Database } from "bun:sqlite";
import { join } from "node:path";
import { numbered } from "../support/project.ts";
import { cleanEnv, REVIEWOS, scratchFolder } from "../support/shell.ts";
import { peakMegabytesOf, watchingServer } from "./measure.ts";
import { serveWithAdmin } from "./peers/reviewos.ts";
import { FILES, FORMATS, LINES, PATHS } from "./samples/coverage.ts";

const CHANGED_FILES = 200;
const GOALS = { milliseconds: 5000, megabytes: 300, stall: 100 };

await using folder = await scratchFolder();
await using server = await serveWithAdmin(folder.path);
const admin = server.caller;
const repository = await admin.repository();
const source = numbered(2 * LINES);
const edit = (paths, change) => Object.fromEntries(paths.map((path) => [path, change(source)]));
const first = await repository.push(edit(PATHS, (text) => text));
const changed = PATHS.slice(0, CHANGED_FILES);
await repository.push(edit(changed, (text) => `moved\n${text}`));
await repository.post("/api/repos/coverage/settings", { minimum_patch: 50 });

async function measure(format, number) {
  await repository.git("checkout", "--quiet", "--detach", first);
  const edits = edit(changed, (text) => text.replaceAll(/^line (10\d)$/gm, `${format} $1`));
  await repository.push(edits, { ref: `refs/heads/${format}` });
  const { pull } = await repository.post("/api/repos/pulls", { title: format, head: format });
  const report = Bun.file(join(folder.path, format));
  await report.write(FORMATS[format]());
  Bun.gc(true);

  const env = cleanEnv({ REVIEWOS_URL: server.url, REVIEWOS_TOKEN: admin.token, REVIEWOS_REPOSITORY: "admin/repo" });
  const words = ["coverage", "report", report.name, "--pull", String(number), "--sha", pull.merge_sha];
  const command = Bun.spawn([...REVIEWOS, ...words], { cwd: repository.tree, env });
  const commandPeak = peakMegabytesOf(command);
  const { took, idle, ...worst } = await watchingServer(server, admin, async () => {
    await command.exited;
    const { project, patch } = await repository.get("/api/repos/coverage", { pull: number });
    if (project?.total !== FILES * LINES || !patch.total) throw new Error(`${format} was not recorded in full.`);
  });

  using db = new Database(join(server.data, "reviewos.db"), { readonly: true });
  const { stored } = db.query("SELECT length(packed) AS stored FROM coverage_reports ORDER BY id DESC").get();
  const commandMegabytes = await commandPeak;
  if (took > GOALS.milliseconds || worst.stall > GOALS.stall) process.exitCode = 1;
  if (Math.max(worst.megabytes, commandMegabytes) > GOALS.megabytes) process.exitCode = 1;
  const figures = {
    "report, MB": report.size / 1e6,
    "time, ms": took,
    "command, MB": commandMegabytes,
    "server before, MB": idle,
    "server, MB": worst.megabytes,
    "longest other request, ms": worst.stall,
    "stored, kB": stored / 1000,
  };
  return Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Math.round(value)]));
}

const results = {};
for (const [index, format] of Object.keys(FORMATS).entries()) results[format] = await measure(format, index + 1);
console.table(results);
console.log(process.exitCode ? "A goal was missed:" : "Every goal was met:", GOALS);

// npm run bench:coverage: a million measured lines in each format, from the command to a pull request's figures.

import { Database } from "bun:sqlite";
import { join } from "node:path";
import { Caller } from "../support/caller.ts";
import { numbered } from "../support/project.ts";
import { serve } from "../support/served.ts";
import { cleanEnv, REVIEWOS, scratchFolder } from "../support/shell.ts";
import { peakMegabytesOf, watchingServer } from "./measure.ts";

const FILES = 5000;
const LINES = 200;
const CHANGED_FILES = 200;
const GOALS = { milliseconds: 5000, megabytes: 300, stall: 100 };

const PATHS = Array.from({ length: FILES }, (_, index) => `src/part${index % 250}/file${index}.x`);

/** Blocks of one to eight lines, with gaps between. A fifth have not run, and one in three starts with a branch. */
function randomBlocks() {
  const blocks = [];
  for (let first = 1, left = LINES; left > 0; ) {
    const length = Math.min(left, 1 + Math.floor(Math.random() * 8));
    const hits = Math.random() < 0.2 ? 0 : Math.ceil(Math.random() * 500);
    const taken = Math.random() < 1 / 3 ? Math.min(hits, Math.ceil(Math.random() * 2)) : undefined;
    blocks.push({ first, length, hits, taken });
    first += length + Math.floor(Math.random() * 3);
    left -= length;
  }
  return blocks;
}

function eachLine(write) {
  return randomBlocks()
    .flatMap(({ first, length, hits, taken }) => {
      return Array.from({ length }, (_, index) => write(first + index, hits, index === 0 ? taken : undefined));
    })
    .join("");
}

const eachFile = (write) => PATHS.map(write).join("");

const FORMATS = {
  LCOV() {
    const line = (number, hits, taken) => {
      const branches = taken === undefined ? [] : [0, 1].map((way) => `BRDA:${number},0,${way},${+(way < taken)}\n`);
      return `DA:${number},${hits}\n${branches.join("")}`;
    };
    return eachFile((path) => `SF:/ci/work/${path}\n${eachLine(line)}end_of_record\n`);
  },
  Cobertura() {
    const line = (number, hits, taken) => {
      const branches = taken === undefined ? "" : ` branch="true" condition-coverage="${50 * taken}% (${taken}/2)"`;
      return `<line number="${number}" hits="${hits}"${branches}/>\n`;
    };
    const classes = eachFile((path) => `<class filename="${path}"><lines>${eachLine(line)}</lines></class>`);
    return `<coverage><sources><source>/ci/work</source></sources>${classes}</coverage>`;
  },
  JaCoCo() {
    const line = (number, hits, taken) => {
      const branches = taken === undefined ? 'mb="0" cb="0"' : `mb="${2 - taken}" cb="${taken}"`;
      return `<line nr="${number}" mi="${hits ? 0 : 4}" ci="${hits ? 4 : 0}" ${branches}/>`;
    };
    const packages = eachFile((path) => {
      const [, folder, name] = path.split("/");
      return `<package name="${folder}"><sourcefile name="${name}">${eachLine(line)}</sourcefile></package>`;
    });
    return `<report>${packages}</report>`;
  },
  Go() {
    const rows = eachFile((path) => {
      const row = ({ first, length, hits }) =>
        `x.com/app/${path}:${first}.2,${first + length - 1}.9 ${length} ${hits}\n`;
      return randomBlocks().map(row).join("");
    });
    return `mode: count\n${rows}`;
  },
};

await using folder = await scratchFolder();
await using server = await serve(folder.path);
const instance = { url: server.url, root: folder.path, uniqueName: (prefix) => prefix };
const admin = new Caller(instance, { name: "admin" }, await server.admin("create-token", "admin", "--all-scopes"));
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

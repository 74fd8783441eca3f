// npm run bench:import [records]: imports issues and comments from a stand-in for GitHub, then again with nothing changed.
// The stand-in, the server and the command are three processes. Linux only.
import { readFileSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { asGitHubWould } from "../imports/github-contract.ts";
import { startGitHub, TOKEN } from "../imports/github-host.ts";
import { Running, serve } from "../support/served.ts";
import { scratchFolder } from "../support/shell.ts";

const RECORDS = Number(process.argv[2] ?? 100_000);
const ISSUES = RECORDS / 5;
const PAGE = 100;
/** Where GitHub refuses to go further down a list. */
const LIST_LIMIT = 30_000;
const START = Date.parse("2020-01-01T00:00:00Z");
const WORDS = "the build fails when a cache is restored after the runner has been upgraded on arm and retried".split(
  " ",
);

const timeOf = (index) => new Date(START + index * 60_000).toISOString().replace(".000", "");
const textOf = (index) => Array.from({ length: 80 }, (_, place) => WORDS[(index * place) % WORDS.length]).join(" ");

/** Records are made as they are asked for, each with all the fields that GitHub's has. */
function listOf(path, total, make) {
  const [model] = asGitHubWould(`/repos/octo-org/large${path}`, [], [make(0)]).reply;
  return (url) => {
    const since = Date.parse(url.searchParams.get("since") ?? timeOf(0));
    const page = Number(url.searchParams.get("page") ?? 1);
    if (page * PAGE > LIST_LIMIT) return Response.json({ message: "Pagination is limited." }, { status: 422 });
    const first = Math.ceil((since - START) / 60_000) + (page - 1) * PAGE;
    const items = Array.from({ length: Math.max(Math.min(PAGE, total - first), 0) }, (_, place) => {
      const item = make(first + place);
      return { ...model, ...item, user: { ...model.user, ...item.user } };
    });
    url.searchParams.set("page", page + 1);
    return Response.json(items, { headers: first + PAGE < total ? { link: `<${url}>; rel="next"` } : {} });
  };
}

function written(index) {
  const dates = { created_at: timeOf(index), updated_at: timeOf(index) };
  return { id: index + 1, body: `${index} ${textOf(index)}`, user: { login: `user-${index % 500}` }, ...dates };
}

const LISTS = {
  "/issues": listOf("/issues", ISSUES, (index) => ({
    ...written(index),
    ...{ number: index + 1, title: `Issue ${index}`, state: index % 10 ? "closed" : "open" },
    labels: [{ name: `area-${index % 20}` }],
  })),
  "/issues/comments": listOf("/issues/comments", RECORDS - ISSUES, (index) => ({
    ...written(index),
    issue_url: `https://example.invalid/issues/${1 + ((index * 7919) % ISSUES)}`,
  })),
};

const megabytes = (kibibytes) => `${Math.round((kibibytes * 1024) / 1e6)} MB`;
const peakOf = (pid) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0);

await using root = await scratchFolder();
await using host = await startGitHub();
await host.add({ id: 8, name: "large", private: true });
host.intercept = (path, url) => LISTS[path]?.(url);
await using server = await serve(root.path);
await server.admin("create-user", "bench", "--admin");
const token = await server.admin("create-token", "bench", "--all-scopes");
const env = { REVIEWOS_URL: server.url, REVIEWOS_TOKEN: token, GITHUB_TOKEN: TOKEN, XDG_CACHE_HOME: root.path };

console.log(
  `${availableParallelism()} processors, load ${loadavg()[0].toFixed(1)}. The server began at ${megabytes(peakOf(server.child.pid))}.`,
);
for (const label of ["First import", "Again, with nothing changed"]) {
  host.requests = [];
  const started = performance.now();
  const command = new Running(["import", "github", `${host.origin}/octo-org/large`], { env });
  let peak = 0;
  while (command.child.exitCode === null) {
    peak = Math.max(peak, await Promise.try(peakOf, command.child.pid).catch(() => 0));
    await Promise.race([command.child.exited, Bun.sleep(50)]);
  }
  if (command.child.exitCode !== 0) throw new Error(command.output);
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  const memory = `${megabytes(peak)} in the command and ${megabytes(peakOf(server.child.pid))} in the server`;
  console.log(`${label}: ${seconds} s, ${host.requests.length} requests, at most ${memory}.`);
  console.log(`  ${await command.prints(/Added to \S+ (.*)\n/)}`);
}

// npm run bench:import [records]: imports issues and comments from a stand-in for GitHub, then again with nothing changed.
// The stand-in, the server and the command are three processes. Linux only.
import { readFileSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { TOKEN } from "../imports/github-host.ts";
import { Running, serve } from "../support/served.ts";
import { scratchFolder } from "../support/shell.ts";
import { startLargeGitHub } from "./samples/github.ts";

const RECORDS = Number(process.argv[2] ?? 100_000);
const megabytes = (kibibytes) => `${Math.round((kibibytes * 1024) / 1e6)} MB`;
const peakOf = (pid) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0);

await using root = await scratchFolder();
await using host = await startLargeGitHub(RECORDS);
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

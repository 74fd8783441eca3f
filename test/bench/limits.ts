// bun test/bench/limits.ts [WORD]: what each of test/limits/cases.ts costs a server that has just started.
import { MIB } from "../../src/common/sizes.ts";
import { CASES } from "../limits/cases.ts";
import { Caller } from "../support/caller.ts";
import { serve } from "../support/served.ts";
import { scratchFolder } from "../support/shell.ts";
import { StubRunner } from "../support/stub-runner.ts";
import { timed } from "./measure.ts";
import { peakResidentMiB, processorMilliseconds } from "./usage.ts";

const MOST_SECONDS = 2;
const MOST_MEGABYTES = 300;

/** The server's processor time in seconds, with that of its gits, and its own peak resident memory in MB. */
function usageOf({ child: { pid } }) {
  return { processor: processorMilliseconds(pid) / 1000, megabytes: (peakResidentMiB(pid) * MIB) / 1e6 };
}

async function sceneOn(server, root) {
  const instance = { url: server.url, root, uniqueName: (prefix) => prefix };
  const caller = new Caller(instance, { name: "admin" }, await server.admin("create-token", "admin", "--all-scopes"));
  const runner = await StubRunner.register(server.url, await server.admin("create-runner", "stub"));
  return { repository: await caller.repository(), runner };
}

console.log("seconds  processor  peak MB");
for (const [name, expected, prepare] of CASES.filter(([each]) => each.match(process.argv[2] ?? ""))) {
  await using folder = await scratchFolder();
  const server = await serve(folder.path);
  // A case that has got out of hand must not take the machine with it.
  const deadline = Date.now() + 60_000;
  let answer = "";
  let usage = usageOf(server);
  const watch = setInterval(() => {
    usage = usageOf(server);
    if (usage.megabytes < 4 * MOST_MEGABYTES && Date.now() < deadline) return;
    clearInterval(watch);
    server.stop("SIGKILL");
  }, 50);
  const act = await prepare(await sceneOn(server, folder.path));
  const before = usage.processor;
  const seconds = (await timed(async () => (answer = await act().catch(String)))) / 1000;
  await Bun.sleep(100);
  clearInterval(watch);
  await server.stop("SIGKILL");

  const isWithin = seconds <= MOST_SECONDS && usage.megabytes <= MOST_MEGABYTES;
  const figures = [seconds.toFixed(2), (usage.processor - before).toFixed(2), usage.megabytes.toFixed(0)];
  const remarks = [
    !isWithin && "OVER",
    !answer.match(expected) && `answered ${answer.replace(/^.*<main/s, "").slice(0, 300)}`,
  ];
  console.log(figures.map((figure) => figure.padStart(8)).join(" "), name, ...remarks.filter(Boolean));
  if (remarks.some(Boolean)) process.exitCode = 1;
}

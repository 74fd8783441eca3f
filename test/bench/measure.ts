import { readFileSync } from "node:fs";

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function spread(times) {
  const longest = times.reduce((most, time) => Math.max(most, time));
  return `median ${median(times).toFixed(0)} ms, longest ${longest.toFixed(0)} ms (${times.length} times)`;
}

/** Does the work several times while a runner asks for jobs without a pause, and prints how long both took. */
export async function measureBesideClaims(label, runner, times, work) {
  const claims = [];
  const durations = [];
  const claiming = (async () => {
    while (durations.length < times) claims.push(await timed(() => runner.claim()));
  })();
  while (durations.length < times) durations.push(await timed(work));
  await claiming;
  console.log(`${label}: ${spread(durations)}\n  claims meanwhile: ${spread(claims)}`);
}

/** Fetches pages as a signed-in user, without the cost of parsing them, and checks that they say what they should. */
export async function pageReader(caller) {
  const { cookies } = await caller.browse();
  const headers = { cookie: [...cookies].map((pair) => pair.join("=")).join("; ") };
  return async (path, expected) => {
    const html = await (await fetch(caller.instance.url + path, { headers })).text();
    if (!html.includes(expected)) throw new Error(`${path} does not say ${expected}`);
  };
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

function commandOf(pid) {
  return readFileSync(`/proc/${pid}/cmdline`, "utf8");
}

/** Of the process and of those that it has started, which include the reader of reports and git. */
function megabytesOf(pid) {
  try {
    const [, own = 0] = /^VmRSS:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8")) ?? [];
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
    // Until it has run its own program, a child shows all of its parent's memory.
    const started = children.filter((child) => commandOf(child) !== commandOf(pid));
    return started.reduce((sum, child) => sum + megabytesOf(child), own / 1024);
  } catch {
    return 0;
  }
}

/** Sampled, because the peak that the kernel reports for a child starts from that of this process. */
export async function peakMegabytesOf(child) {
  let peak = 0;
  while (child.exitCode === null && !child.signalCode) {
    peak = Math.max(peak, megabytesOf(child.pid));
    await Bun.sleep(10);
  }
  return peak;
}

/** Does the work while the caller keeps asking for something small. Returns its longest wait, and the server's peak memory. */
export async function watchingServer({ child }, caller, work) {
  const seen = { idle: megabytesOf(child.pid), stall: 0, megabytes: 0 };
  let isDone = false;
  const probing = (async () => {
    while (!isDone) {
      seen.stall = Math.max(seen.stall, await timed(() => caller.get("/api/user")));
      seen.megabytes = Math.max(seen.megabytes, megabytesOf(child.pid));
      await Bun.sleep(5);
    }
  })();
  const start = performance.now();
  const result = await work().finally(() => {
    isDone = true;
  });
  const took = performance.now() - start;
  await probing;
  return { ...seen, took, result };
}

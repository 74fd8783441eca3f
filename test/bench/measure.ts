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

// From starting `reviewos ci shell` to its prompt, on a kept sandbox: npm run bench:shell
import { join } from "node:path";
import { createRunner } from "../../src/fleet/runners.ts";
import { variablesFor } from "../shells/support.ts";
import { Instance } from "../support/instance.ts";
import { script, workflow } from "../support/scene.ts";
import { Running } from "../support/served.ts";
import { cleanEnv, REVIEWOS } from "../support/shell.ts";
import { median } from "./measure.ts";

const SHELLS = 21;

await using instance = await Instance.start();
const flags = ["--url", instance.url, "--token", createRunner(instance.app, "bench"), "--isolation", "sandbox"];
await using runner = new Running(["runner", ...flags], { env: { XDG_CACHE_HOME: join(instance.root, "cache") } });
await runner.prints(/is connected/);
const repository = await instance.repository();
await repository.finish(workflow({ test: script("mkdir modules; cd modules; seq 20000 | xargs touch; false") }));

async function timeToPrompt() {
  const prompted = Promise.withResolvers();
  const data = (_, bytes) => Buffer.from(bytes).includes("$ ") && prompted.resolve(performance.now());
  const startedAt = performance.now();
  const child = Bun.spawn([...REVIEWOS, "ci", "shell", "1"], {
    env: cleanEnv(variablesFor(repository)),
    terminal: { data },
  });
  const promptedAt = await prompted.promise;
  child.terminal.write("exit\r");
  await child.exited;
  child.terminal.close();
  return Math.round(promptedAt - startedAt);
}

const times = [];
for (let shell = 0; shell < SHELLS; shell++) times.push(await timeToPrompt());
console.log(`To the prompt: median ${median(times)} ms, most ${Math.max(...times)} ms (${SHELLS} shells; goal 500 ms)`);

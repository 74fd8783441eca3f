// A thread that keeps making small requests, so that the benchmark's own work cannot be taken for the server's.
// It reads and writes in turn, and answers each message with the longest wait since the one before.
import { parentPort, workerData } from "node:worker_threads";
import { timed } from "../measure.ts";
import { requestJson } from "./server.ts";

const { url, token } = workerData;
const headers = { authorization: `Bearer ${token}` };
const read = () => requestJson(`${url}/api/user`, headers);
const write = () => {
  const variable = { owner: "admin", repo: "probe", name: "TIME", value: String(Date.now()) };
  return requestJson(`${url}/api/repos/variables`, headers, variable);
};

let longest = 0;
let isAsked = false;
parentPort.on("message", () => {
  isAsked = true;
});
for (;;) {
  for (const request of [read, read, read, write]) {
    longest = Math.max(longest, await timed(request));
    await Bun.sleep(5);
  }
  if (!isAsked) continue;
  parentPort.postMessage(longest);
  [longest, isAsked] = [0, false];
}

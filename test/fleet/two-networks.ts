// Run inside a network namespace of its own. Each runner gets another, joined to this one by a virtual cable.
import { join } from "node:path";
import { Instance } from "../support/instance.ts";
import { script, workflow } from "../support/scene.ts";
import { cleanEnv, REVIEWOS, sh } from "../support/shell.ts";
import { poolScene } from "./support.ts";

const SERVER = "10.0.0.1";
await sh(["sh", "-c", `ip link set lo up && ip address add ${SERVER}/32 dev lo`]);
await using instance = await Instance.start({ listen: `${SERVER}:0` });
const { repository, token } = await poolScene(instance);

async function startMachine(number) {
  const connect = `ip address add 10.0.${number}.2/24 dev eth0 && ip link set eth0 up && ip route add default dev eth0`;
  const runner = [...REVIEWOS, "runner", "--url", instance.url, "--token", token];
  const env = cleanEnv({ XDG_CACHE_HOME: join(instance.root, `machine-${number}`) });
  const shell = ["sh", "-c", `echo apart && read cabled && ${connect} && exec "$@"`, "sh", ...runner];
  const child = Bun.spawn(["unshare", "--net", ...shell], { env, stdin: "pipe" });
  await child.stdout.getReader().read();

  const cable = `cable${number}`;
  await sh(["ip", "link", "add", cable, "type", "veth", "peer", "name", "eth0", "netns", String(child.pid)]);
  await sh(["sh", "-c", `ip address add 10.0.${number}.1/24 dev ${cable} && ip link set ${cable} up`]);
  child.stdin.write("\n");
  await child.stdin.end();
  return child;
}

const machines = [await startMachine(1), await startMachine(2)];
try {
  // The first leg cannot end until the second has begun, so one runner cannot do them all.
  const flag = join(instance.root, "leg");
  const steps = `test -f README.md; ip -4 -brief address; touch ${flag}\${{ matrix.leg }}
                 until [ -e ${flag}2 ]; do sleep 0.05; done`;
  const { state, logs } = await repository.finish(
    workflow({ test: script(steps, { strategy: { matrix: { leg: [1, 2, 3] } } }) }),
  );
  console.log(JSON.stringify({ state, addresses: [...new Set(logs.match(/10\.0\.\d\.2/g))].sort() }));
} finally {
  for (const machine of machines) machine.kill();
  await Promise.all(machines.map(({ exited }) => exited));
}

// The `.apart.ts` files make networks, firewall rules and containers. Each runs in namespaces of its own, from which
// nothing of the real machine's network or container storage can be reached, and which end when it does.
import { test } from "bun:test";
import { join } from "node:path";
import { IS_ROOT } from "../../runner/machine/programs.ts";
import { describeNested } from "../support/nested-suite.ts";
import { lacksSandbox } from "../support/sandbox.ts";
import { lacks } from "../support/shell.ts";

const NETWORK = ["unshare", "nsenter", "ip", "nft", "slirp4netns", "curl"];
const UNSHARE = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];
const NO_PROXY = Object.fromEntries(
  Object.keys(process.env).flatMap((name) => (/_proxy$/i.test(name) ? [[name, undefined]] : [])),
);
const PREPARE = `
  ip link set lo up
  for folder in /run /dev/shm $0; do mount -t tmpfs -o mode=755 tmpfs $folder; done
  cp -a /etc /run/etc && mount --bind /run/etc /etc
  "$@"; exit`;

function lacksRoot() {
  if (!IS_ROOT) console.warn("\nSKIPPING tests that need root, for real namespaces and podman.\n");
  return !IS_ROOT;
}

function lacksBinary(file) {
  const isLacking = file === "server-image" && !process.env.REVIEWOS_BIN;
  if (isLacking) console.warn("\nSKIPPING the server's image, which needs REVIEWOS_BIN to name the compiled binary.\n");
  return isLacking;
}

const PODMAN = ["podman", "runc", "busybox"];
const isSandboxLacking = await lacksSandbox();

const { REVIEWOS_BIN } = process.env;

// Each has a copy of /etc, and these folders empty. Two run the source, which an isolated job has to be shown more of.
for (const [file, programs, emptied, env] of [
  ["forks", [...NETWORK, "newuidmap"], "/var/lib"],
  ["machine", [...NETWORK, ...PODMAN, "newuidmap", "apt-get", "npm", "python3"], "/opt", { REVIEWOS_BIN }],
  ["containers", [...NETWORK, ...PODMAN, "redis-server"], "/var/lib"],
  ["server-image", [...NETWORK, ...PODMAN, "podman-compose", "catatonit"], "/var/lib", { REVIEWOS_BIN }],
]) {
  const name = `${file}, in private namespaces`;
  if (lacks(...programs) || lacksRoot() || isSandboxLacking || lacksBinary(file)) {
    test.skip(name);
    continue;
  }
  await describeNested(name, [join(import.meta.dir, `${file}.apart.ts`)], () => ({
    // The shell stays as process 1, to reap what daemons leave.
    wrapper: [...UNSHARE, "sh", "-ec", PREPARE, emptied],
    env: { ...NO_PROXY, ...env, TEST_IS_APART: "1" },
  }));
}

// The `.apart.ts` files make networks, firewall rules and containers. Each runs in namespaces of its own, from which
// nothing of the real machine's network or container storage can be reached, and which end when it does.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { IS_ROOT } from "../../runner/machine/programs.ts";
import { lacksSandbox } from "../support/sandbox.ts";
import { capture, lacks, PROJECT } from "../support/shell.ts";

const NETWORK = ["unshare", "nsenter", "ip", "nft", "slirp4netns", "curl"];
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
  test.skipIf(lacks(...programs) || lacksRoot() || isSandboxLacking || lacksBinary(file))(
    `${file}, in private namespaces`,
    async () => {
      const unshare = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];
      const only = process.env.ONLY ? ["--test-name-pattern", process.env.ONLY] : [];
      const inner = [
        process.execPath,
        "test",
        "--timeout",
        "300000",
        ...only,
        join(import.meta.dir, `${file}.apart.ts`),
      ];
      const noProxy = Object.fromEntries(
        Object.keys(process.env).flatMap((name) => (/_proxy$/i.test(name) ? [[name, undefined]] : [])),
      );
      // The shell stays as process 1, to reap what daemons leave.
      const argv = [...unshare, "sh", "-ec", PREPARE, emptied, ...inner];
      const { status, stderr } = await capture(argv, { cwd: PROJECT, env: { ...noProxy, ...env, TEST_IS_APART: "1" } });
      console.log(stderr.match(/^\((pass|fail|skip)\).*/gm)?.join("\n"));
      expect(status, stderr).toBe(0);
    },
    1_200_000,
  );
}

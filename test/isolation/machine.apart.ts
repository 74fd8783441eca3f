// What a job may do to its machine, and what it may not learn of the real one, under both kinds of runner.

import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { chmodSync, chownSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { inside } from "../shells/support.ts";
import { job, sharedInstance, workflow } from "../support/scene.ts";
import { Running } from "../support/served.ts";
import { lacks, scratchFolder, sh, until, writeFiles } from "../support/shell.ts";
import { ORDINARY, programOf, ROOT, startOwnProcess, variablesOf, WITHOUT_RANGE } from "./own-process.ts";
import { isRunning, printed, uniqueSeconds } from "./support.ts";

const shared = sharedInstance();
const SECRET = "kept-outside";

const IN_HOME = {
  ".nvm/versions/node/v1.0.0/bin/from-nvm": '#!/bin/sh\ncat "$(dirname "$0")/../lib/answer"\n',
  ".nvm/versions/node/v1.0.0/lib/answer": "> nvm\n",
  ".nvm/versions/node/v1.0.0/etc/npmrc": SECRET,
  ".cargo/bin/rustup": '#!/bin/sh\ncat "$RUSTUP_HOME/answer"\n',
  ".cargo/credentials.toml": SECRET,
  ".rustup/answer": "> rustup\n",
  ".local/share/pipx/venvs/tool/bin/from-pipx": '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/answer"\n',
  ".local/share/pipx/venvs/tool/lib/answer": "> pipx\n",
  ".local/share/notes": SECRET,
  ".local/bin/plain": '#!/bin/sh\necho "> plain"\n',
  ".ssh/id_ed25519": SECRET,
  ".npmrc": SECRET,
  "template/.config/mirror": "> seeded\n",
};

/** A script that builds NAME.deb, with one program and a script that runs once it is unpacked. */
function buildPackage(name, postinst) {
  return `
    mkdir -p ${name}/DEBIAN ${name}/usr/bin ${name}/usr/share/doc/${name}
    printf 'Package: ${name}\\nVersion: 99\\nArchitecture: %s\\nMaintainer: Test\\nDescription: Test\\n' "$(dpkg --print-architecture)" > ${name}/DEBIAN/control
    printf '#!/bin/sh\\necho "> ${name} 99"\\n' > ${name}/usr/bin/${name}
    echo new > ${name}/usr/share/doc/${name}/copyright
    printf '#!/bin/sh -e\\n${postinst}\\n' > ${name}/DEBIAN/postinst
    chmod 755 ${name}/usr/bin/${name} ${name}/DEBIAN/postinst
    dpkg-deb --root-owner-group --build ${name}`;
}

describe.each([ROOT, ORDINARY])("under a runner that is $title, a job", (user) => {
  let runner;
  const says = async (keys, files) => {
    const { logs, state } = await runner.finish(keys, files);
    expect(state, logs).toBe("succeeded");
    return printed(logs);
  };

  beforeAll(async () => {
    const onPath = [".nvm/versions/node/v1.0.0/bin", ".cargo/bin", ".local/bin"];
    runner = await startOwnProcess(shared.instance, user, {
      files: IN_HOME,
      settings: () => ({ home_template: "template", job_processes: 200, sandbox_hide: ["/opt/data"] }),
      env: (home) => ({
        PATH: [...onPath.map((folder) => join(home, folder)), dirnameOf("node"), "/usr/bin:/bin"].join(":"),
      }),
    });
    await sh(["ln", "-s", "../share/pipx/venvs/tool/bin/from-pipx", join(runner.home, ".local/bin")]);
  }, 300_000);
  afterAll(() => runner?.[Symbol.asyncDispose]());

  test("is kept when it fails, with not even its root's processes left, and a shell there has sudo", async () => {
    const seconds = uniqueSeconds();
    const { number } = await runner.finish(
      `sudo touch /usr/bin/made; sudo setsid sleep ${seconds} > /dev/null 2>&1 & false`,
    );
    await until("its processes to end", () => !isRunning(seconds));
    const { output } = await inside(runner.repository, number, "id -un; sudo rm -v /usr/bin/made; ulimit -u");
    expect(output).toBe("runner\nremoved '/usr/bin/made'\n200\n");
  });

  test("installs and upgrades packages, and neither the machine nor the next job has them", async () => {
    const install = `
      ${buildPackage("greeter", "useradd --system greeter; install -d -o greeter /var/lib/greeter")}
      ${buildPackage("findutils", "true")}
      sudo apt-get install ./greeter.deb ./findutils.deb
      apt-config dump | grep -q 'Assume-Yes "true"'`;
    const use =
      'greeter; findutils; sudo -u greeter touch /var/lib/greeter/own; echo "> $(stat -c %U /var/lib/greeter/own)"';
    expect(await says({ steps: [{ run: install }, { run: use }] })).toEqual(["greeter 99", "findutils 99", "greeter"]);

    const look =
      'type greeter findutils || getent passwd greeter || dpkg -s greeter || echo "> $(find /bin/ -name find)"';
    expect(await says(look)).toEqual(["/bin/find"]);
    expect(printed(await sh(["bash", "-c", look]))).toEqual(["/bin/find"]);
  });

  test("installs global commands with no sudo", async () => {
    const files = {
      "tool/package.json": JSON.stringify({ name: "own-tool", version: "1.0.0", bin: "main.js" }),
      "tool/main.js": '#!/usr/bin/env node\nconsole.log("> npm")\n',
    };
    const script = `
      npm install --global --offline "$(npm pack --silent ./tool)" && own-tool
      if type corepack; then corepack enable && type pnpm; fi
      cp tool/main.js /usr/local/bin/copied && copied && mkdir /opt/own`;
    expect(await says(script, files)).toEqual(["npm", "npm"]);
    expect([Bun.which("own-tool"), existsSync("/opt/own")]).toEqual([null, false]);
  });

  test("runs the toolchains in the runner's home, has its seeded files, and sees no more of that home", async () => {
    const script = `
      from-nvm; rustup; from-pipx; plain; cat ~/.config/mirror; echo changed > ~/.config/mirror
      echo changed > "$RUSTUP_HOME/answer"
      echo "> [$(sudo grep -rls 'kept-outsid[e]' ${runner.home} || true)]"`;
    for (const _time of [1, 2]) expect(await says(script)).toEqual(["nvm", "rustup", "pipx", "plain", "seeded", "[]"]);
  });

  test("cannot read what is private, even through sudo and even if it is made while the job runs", async () => {
    const toolchain = join(runner.home, ".rustup");
    const makeAll = async (name) => {
      const paths = [`/etc/${name}`, `/opt/${name}`, `/opt/own-${name}`, `${toolchain}/${name}`];
      await writeFiles("/", Object.fromEntries(paths.map((path) => [path, SECRET])));
      for (const path of paths) chmodSync(path, 0o600);
      for (const path of paths.slice(2)) chownSync(path, user.id, user.id);
      await writeFiles("/opt", { [`closed-${name}/open`]: SECRET, [`data/${name}`]: SECRET });
      chmodSync(`/opt/closed-${name}`, 0o700);
    };
    await makeAll(`before-${user.id}`);
    const run = await runner.start(`
      echo "> waiting"; until [ "$(ls /opt | grep -c go-${user.id})" = 1 ]; do sleep 0.1; touch /opt/new$RANDOM; done
      sudo chmod -R a+rX /opt ${toolchain} 2> /dev/null || true
      for file in /opt/*before* /opt/*during*; do sudo mv "$file" "$file.moved" 2> /dev/null || true; done
      echo "> [$(sudo grep -rls 'kept-outsid[e]' /etc /opt ${toolchain} || true)]"
      echo "> $(sudo grep -c '[$]' /etc/shadow || true) $(cat /opt/go-${user.id})"`);
    await runner.prints(run, "waiting");
    await makeAll(`during-${user.id}`);
    await writeFiles("/opt", { [`go-${user.id}`]: "public" });
    const logs = await runner.repository.logs(await runner.repository.reaches(run.number));
    expect(printed(logs), logs).toEqual(["waiting", "[]", "0 public"]);
  });

  test("has a root that cannot undo the sandbox", async () => {
    const attempts = [
      "umount /usr",
      "mount -o remount,rw /sys",
      'touch "$(dirname "$(which reviewos-meta)")/own"',
      "mknod /tmp/disk b 254 0",
      "sh -c 'cat /proc/sys/kernel/core_pattern > /proc/sys/kernel/core_pattern'",
      "ls /proc/1/root/",
    ];
    const script = attempts.map((command, index) => `sudo ${command} || echo "> ${index}"`).join("\n");
    expect(await says(script)).toEqual(attempts.map((_, index) => String(index)));
  });

  test("builds and runs a container with docker, and has no socket", async () => {
    const script = `
      cp "$(which busybox)" .
      printf 'FROM scratch\\nCOPY busybox /\\nRUN ["/busybox", "sh", "-c", "echo built > /note; /busybox chown 65534 /note"]\\n' > Dockerfile
      docker build -t own .
      echo "> $(docker run --rm -v "$PWD:/work" own /busybox sh -c '/busybox cp /note /work/; /busybox cat /note') $(cat note)"
      id=$(sudo docker run -d -p 18080:80 own /busybox httpd -f -h /)
      echo "> $(curl -sf --retry 20 --retry-all-errors --retry-delay 1 http://127.0.0.1:18080/note)"
      docker run --rm -u "$(id -u):$(id -g)" -v "$PWD:/work" own /busybox touch /work/mine
      echo "> $(stat -c %U mine)"
      test -e /var/run/docker.sock || echo "> no socket"`;
    expect(await says(script)).toEqual(["built built", "built", "runner", "no socket"]);
  });

  test("may ask for a kernel limit that the machine meets, and is told what to do about one that it does not", async () => {
    const script = `
      has=$(sysctl -n vm.max_map_count)
      sudo sysctl -w vm.max_map_count=$((has - 1)) && echo "> met"
      echo "vm.max_map_count = $((has + 1))" | sudo tee /etc/sysctl.conf
      sudo sysctl -p 2> said || echo "> $(grep -o "on the runner's machine" said)"`;
    expect(await says(script)).toEqual(["met", "on the runner's machine"]);
  });

  test.skipIf(lacks("pg_ctlcluster"))("starts the machine's PostgreSQL, empty", async () => {
    const script = `
      sudo sed -i "s/^port = .*/port = $((20000 + RANDOM % 10000))/" /etc/postgresql/*/main/postgresql.conf
      sudo systemctl start postgresql.service
      echo "> $(sudo -u postgres psql -Atc 'select count(*) from pg_database')"`;
    expect(await says(script)).toEqual(["3"]);
  });

  test("that starts processes without end is stopped at its limit, and the next job runs", async () => {
    const script = `exec python3 -c '
import os, time
for made in range(1000):
    try:
        if os.fork() == 0: time.sleep(600)
    except OSError:
        print(">", made < 200, flush=True); os._exit(1)'`;
    const { logs, state } = await runner.finish(script.replace("time.sleep", "os.close(1); os.close(2); time.sleep"));
    expect([state, printed(logs)], logs).toEqual(["failed", ["True"]]);
    expect(await says('echo "> next"')).toEqual(["next"]);
  });

  test("leaves no folder, whoever in it wrote there, and nor do those that were kept", async () => {
    for (const { number } of await runner.repository.runs({ state: "failed" })) {
      await runner.repository.post("/api/repos/workflow-runs/delete", { number });
    }
    await says("sudo install -d -m 700 -o daemon closed /tmp/closed && sudo touch closed/file /usr/lib/file");
    await until("the folders to go", () => !readdirSync(runner.work).some((name) => name.startsWith("job-")));
  });

  test("has a system folder in which another file system is mounted", async () => {
    await sh(["mount", "--mkdir", "-t", "tmpfs", "-o", "mode=755", "tmpfs", "/opt/volume"]);
    await using _ = { [Symbol.asyncDispose]: () => sh(["umount", "/opt/volume"]) };
    await writeFiles("/opt", { "volume/note": "> mounted\n", "beside/note": "> beside\n", loose: "> loose\n" });
    const script = "cat /opt/volume/note /opt/beside/note /opt/loose; touch /opt/{volume,beside,.}/own";
    expect(await says(script)).toEqual(["mounted", "beside", "loose"]);
  });
});

function dirnameOf(program) {
  return join(Bun.which(program), "..");
}

describe("where no sandbox can be made", () => {
  const serveWithoutSandbox = async (root, ...flags) => {
    await sh(["chown", `${WITHOUT_RANGE.id}`, root]);
    const options = { cwd: root, env: variablesOf(WITHOUT_RANGE, root), program: programOf(WITHOUT_RANGE) };
    const server = new Running(["serve", "--listen", "127.0.0.1:0", "--runner", ...flags], options);
    await server.prints(/is connected/);
    return server;
  };

  test("the runner says once what is missing, and of whose runs it takes", async () => {
    await using root = await scratchFolder();
    await using server = await serveWithoutSandbox(root.path);
    expect(server.output.match(/usermod --add-subuids/g)).toHaveLength(1);
    expect(server.output).toContain("only administrators' runs are taken");
  });

  test("with --isolation host, it warns and takes all", async () => {
    await using root = await scratchFolder();
    await using server = await serveWithoutSandbox(root.path, "--isolation", "host");
    expect(server.output).toContain("can read the data folder");
    expect(server.output).not.toContain("administrators");
  });

  test("a runner that can read the server's data leaves others' jobs waiting, and one that cannot takes them", async () => {
    const { instance } = shared;
    const repository = await instance.user("member").repository();
    await sh(["chmod", "-R", "a+rX", instance.root]);
    await using exposed = await startOwnProcess(instance, WITHOUT_RANGE);
    const { number } = await repository.start(workflow({ test: job({ "runs-on": exposed.label }) }));
    expect((await exposed.finish("true")).state).toBe("succeeded");
    const [waiting] = (await repository.run(number)).jobs;
    expect([waiting.state, waiting.reason]).toEqual(["queued", expect.stringContaining("only administrators' runs")]);

    chmodSync(instance.root, 0o700);
    await using _apart = await startOwnProcess(instance, WITHOUT_RANGE, { flags: ["--labels", exposed.label] });
    expect((await repository.reaches(number)).state).toBe("succeeded");
  });
});

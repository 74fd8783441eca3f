import { afterEach, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createRunner } from "../../src/fleet/runners.ts";
import { changer } from "../fleet/support.ts";
import { carriesOnFromTheFailedStep, opensShellsOnAKeptMachine } from "../shells/everywhere.ts";
import { sharedInstance } from "../support/scene.ts";
import { Running } from "../support/served.ts";
import { lacks, sh, until } from "../support/shell.ts";
import { BASE, leftovers, REDIS, setUpPodman, TINY } from "./podman.ts";
import { printed, runnerScene } from "./support.ts";
import { buildWorld, EVERYWHERE, SURVEY } from "./world.ts";

beforeAll(buildWorld);
const shared = sharedInstance({ actions_containers: "dockerfiles" });
beforeAll(() => setUpPodman(join(shared.instance.root, "podman")));
afterEach(async () => expect(await leftovers()).toBe(""));

const withEngine = (settings) => runnerScene(shared.instance, { container_engine: "podman", keep_mib: 0, ...settings });
const expectPrinted = ({ logs, state }, lines) => expect([state, printed(logs)], logs).toEqual(["succeeded", lines]);

const NODE_ACTION = {
  "tool/action.yml": "inputs: {who-is: {}}\nruns: {using: node20, main: main.js}\n",
  "tool/main.js": 'console.log(">", process.env["INPUT_WHO-IS"]);',
};

describe("a failed job's container is kept, stopped", () => {
  test("and takes shells, even with no bash or C library", async () => {
    const scene = await withEngine({ isolation: "container", images: { any: TINY }, keep_mib: 1000 });
    await opensShellsOnAKeptMachine(scene);
    await scene.runner.stop();
  });

  test("and a re-run carries on in it", async () => {
    const scene = await withEngine({ keep_mib: 1000 });
    await carriesOnFromTheFailedStep(scene, { container: BASE });
    expect(await sh(["podman", "ps", "-q"])).toBe("");
    await scene.runner.stop();
  });
});

describe("a job with a container", () => {
  test("runs its steps, actions and helpers there, and finds its services by name", async () => {
    const services = {
      cache: {
        image: REDIS,
        command: "redis-server --protected-mode no --dir /both",
        options: '--health-cmd "redis-cli ping" --health-interval 10s',
        volumes: ["both:/both"],
      },
    };
    const container = {
      image: BASE,
      env: { OWN: "two\nlines" },
      volumes: ["both:/shared"],
      options: "--hostname inside",
    };
    const steps = [
      {
        run: 'echo "> $(hostname) $(ls README.md)" $OWN; echo "> err" > /dev/stderr; echo "> out"; echo "X=y" >> "$GITHUB_ENV"',
      },
      {
        run: 'echo "> $X $(redis-cli -h cache ping) $CACHE_URL ${{ job.container.network == job.services.cache.network }}"',
      },
      {
        run: 'redis-cli -h cache shutdown save > /dev/null; reviewos-meta set a b; echo "> $(reviewos-meta get a) $(ls /shared)"',
      },
      { uses: "./tool", with: { "who-is": "an action" } },
      { run: 'test -e /var/run/docker.sock || echo "> no socket"' },
    ];
    expectPrinted(await (await withEngine()).finish({ container, services, steps }, NODE_ACTION), [
      ...["inside README.md two lines", "err", "out", "y PONG redis://cache:6379 true"],
      ...["b dump.rdb", "an action", "no socket"],
    ]);
  });

  test("needs only sh in the image, can be another user, and fails with its step", async () => {
    const steps = [{ run: 'touch made; echo "> $(id -u) $ImageOS"; echo "a=b" >> "$GITHUB_OUTPUT"; exit 7' }];
    const { logs, reason } = await (await withEngine()).finish({
      container: { image: TINY, options: "--user 1234" },
      steps,
    });
    expect([printed(logs), reason], logs).toEqual([["1234 tiny7"], expect.stringContaining("exit status 7")]);
    expect(logs).toContain("Steps cannot reach the server");
  });

  test("is checked out although its image has no git, and loses the token at the end", async () => {
    const checkout = { uses: "actions/checkout@v7", with: { path: "src", "sparse-checkout": "a" } };
    const list = { run: 'echo ">" src/*/* $(cat src/.git/HEAD); grep -q extraheader "$RUNNER_TEMP"/git-credentials-*' };
    const keys = { container: { image: TINY, options: "--user 1234" }, steps: [checkout, checkout, list] };
    const run = await (await withEngine()).finish(keys, { "a/one": "", "b/two": "" });
    expectPrinted(run, ["src/a/one ref: refs/heads/main"]);
    expect(run.logs).toContain("Removed the checkout's credentials");
  });

  test("that is cancelled runs its trap and its always() step, and leaves nothing", async () => {
    const { start, prints, repository } = await withEngine();
    const steps = [
      { run: `trap 'echo "> trapped"; exit 1' INT; echo "> up"; sleep 600` },
      { if: "always()", run: 'echo "> last"' },
    ];
    const started = await start({ container: BASE, services: { cache: REDIS }, steps });
    await prints(started, "up");
    expect(await leftovers()).not.toBe("");
    await repository.post("/api/repos/workflow-runs/cancel", { number: started.number });
    expect(printed(await repository.logs(await repository.reaches(started.number)))).toEqual(["up", "trapped", "last"]);
  });

  test("leaves nothing when its runner is killed, and the next runner removes its folder", async () => {
    const { instance } = shared;
    const { start, prints, label } = await runnerScene(instance, {}, { isStartedElsewhere: true });
    const work = join(instance.root, "crashing");
    const flags = [
      "--url",
      instance.url,
      "--token",
      createRunner(instance.app, "crashing"),
      "--work",
      work,
      "--tool-cache",
      `${work}-tools`,
    ];
    const runner = new Running(["runner", ...flags, "--labels", label, "--container-engine", "podman"]);
    await prints(
      await start({ container: { image: TINY, volumes: ["own:/own"] }, steps: [{ run: 'echo "> up"; sleep 600' }] }),
      "up",
    );
    await runner.stop("SIGKILL");
    await until("its containers to go", async () => (await leftovers()) === "");

    const folders = () => readdirSync(work).filter((name) => name.startsWith("job-"));
    expect(folders()).toHaveLength(1);
    await using next = new Running(["runner", ...flags, "--labels", "other"]);
    await next.prints(/is connected/);
    expect(folders()).toEqual([]);
  });

  test("sends its credentials to the registry, and to no other pull", async () => {
    const seen = [];
    using _registry = Bun.serve({
      hostname: "127.0.0.1",
      port: 5077,
      fetch({ headers }) {
        if (headers.has("authorization")) seen.push(atob(headers.get("authorization").slice("Basic ".length)));
        return new Response("{}", { status: 401, headers: { "www-authenticate": 'Basic realm="test"' } });
      },
    });
    const { finish } = await withEngine();
    const image = "127.0.0.1:5077/private";
    const { reason } = await finish({ container: { image, credentials: { username: "robot", password: "a-secret" } } });
    expect([reason, seen.splice(0)[0]]).toEqual([expect.stringContaining("could not be pulled"), "robot:a-secret"]);
    await finish({ container: image });
    expect(seen).not.toContain("robot:a-secret");
  });

  test("gets the machine's folders and the engine's socket only as far as the runner allows", async () => {
    const folder = join(shared.instance.root, "podman/redis");
    const mounting = (source) => ({
      container: { image: TINY, volumes: [`${source}:/given:ro`] },
      steps: [{ run: 'echo "> $(ls /given)"' }],
    });
    const plain = await withEngine();
    const isolating = await withEngine({ isolation: "sandbox" });
    for (const source of ["/run/podman/podman.sock", "/run"]) {
      expect((await plain.finish(mounting(source))).reason).toContain("the engine's socket");
    }
    expect((await isolating.finish(mounting(folder))).reason).toContain("cannot be a volume");
    expectPrinted(
      await (await withEngine({ isolation: "sandbox", container_volumes: [folder] })).finish(mounting(folder)),
      ["Containerfile"],
    );
  });
});

describe("services in containers", () => {
  test("are published on loopback for a job that has no container", async () => {
    const services = { one: { image: REDIS, ports: ["16379:6379"] }, two: { image: REDIS, ports: [6379] } };
    const run =
      'redis-cli -p 16379 incr n; echo "> $(redis-cli -p ${{ job.services.two.ports[6379] }} incr n) $ONE_PORT"';
    expectPrinted(await (await withEngine()).finish({ services, steps: [{ run }] }), ["1 16379"]);
  });

  test("fail the job, with their log, if they exit or never become healthy", async () => {
    const { finish } = await withEngine();
    const exiting = await finish({
      services: { db: { image: TINY, ports: [80], command: "sh -c 'echo \"> bad setting\"'" } },
    });
    expect([exiting.reason, printed(exiting.logs)]).toEqual(['The service "db" has exited.', ["bad setting"]]);
    const ailing = await finish({
      services: { db: { image: REDIS, options: "--health-cmd false --health-interval 200ms" } },
    });
    expect(ailing.reason).toBe('The service "db" never became healthy.');
  });

  test("give way to an installed server when the image cannot be had", async () => {
    const keys = {
      services: { cache: "127.0.0.1:5077/redis:7" },
      steps: [{ run: 'echo "> $(redis-cli -u "$CACHE_URL" ping)"' }],
    };
    expectPrinted(await (await withEngine()).finish(keys), ["PONG"]);
  });
});

describe("container actions", () => {
  const BUILT = {
    "tool/action.yml": JSON.stringify({
      inputs: { who: { default: "two\nlines" } },
      runs: {
        using: "docker",
        image: "Dockerfile",
        args: ["${{ inputs.who }}"],
        env: { OWN: "env" },
        "post-entrypoint": "/post",
      },
    }),
    "tool/Dockerfile": `FROM ${TINY}\nCOPY main post /\nRUN echo built > /note\nENTRYPOINT ["/main"]\n`,
    "tool/main": '#!/bin/sh\necho "> $(cat /note)" $1 $INPUT_WHO $OWN; echo kept=state >> "$GITHUB_STATE"\n',
    "tool/post": '#!/bin/sh\necho "> post $STATE_kept"\n',
  };

  test.each(["host", "sandbox"])("run from an image and from a Dockerfile (%s)", async (isolation) => {
    const args = `-c 'echo "> $(ls /github/workspace/README.md)"; touch made; echo a=b >> "$GITHUB_OUTPUT"'`;
    const steps = [
      { id: "image", uses: `docker://${TINY}`, with: { entrypoint: "sh", args } },
      { uses: "./tool" },
      { run: 'echo "> ${{ steps.image.outputs.a }} $(ls made)"' },
    ];
    expectPrinted(await (await withEngine({ isolation })).finish({ steps }, BUILT), [
      ...["/github/workspace/README.md", "built two lines two lines env", "b made", "post state"],
    ]);
  });

  test("run only as far as the policy allows", async () => {
    const { finish } = await withEngine();
    const allow = (containers) => shared.instance.admin.post("/api/action-policy", { owner: "acme", containers });
    await allow("images");
    const building = await finish({ steps: [{ uses: "./tool" }] }, BUILT);
    await allow("none");
    const running = await finish({ steps: [{ run: 'echo "> step"' }, { uses: `docker://${TINY}` }] });
    await allow("dockerfiles");
    expect(building.reason).toContain("builds an image from a Dockerfile, which the action policy does not allow");
    expect([running.reason, printed(running.logs)]).toEqual([
      expect.stringContaining("is a container action, which"),
      [],
    ]);
  });
});

test("a plugin that its pool has granted them gets the engine's socket and the machine's network, but never for a fork", async () => {
  const { instance } = shared;
  const scene = await runnerScene(instance, {}, { isStartedElsewhere: true });
  const change = (operation, fields) => changer(instance.admin)(operation, { pool: "granting", ...fields });
  await change("create-pool");
  await change("create-queue", { queue: "main" });
  await change("set-plugin-policy", { capabilities: ["docker-socket", "host-network"] });
  const unix = join(instance.root, "stand-in.sock");
  using _engine = Bun.serve({ unix, fetch: () => new Response("> engine\n") });

  // The stand-in is only ever mounted: the runner's own calls go to podman as usual.
  const env = { XDG_CACHE_HOME: join(instance.root, "granting") };
  mkdirSync("/run/podman", { recursive: true });
  symlinkSync(unix, "/run/podman/podman.sock");
  const flags = ["--token", (await change("create-token")).token, "--labels", scene.label, "--isolation", "sandbox"];
  await using _runner = new Running(["runner", "--url", instance.url, ...flags, "--container-engine", "podman"], {
    env,
  });

  const files = {
    "plugin/plugin.yml": "name: own\nhooks: pre-command\nrequires: [docker-socket, host-network]\n",
    "plugin/hooks/pre-command": "curl -s --unix-socket /var/run/docker.sock http://localhost/",
  };
  const keys = { container: BASE, steps: [{ run: SURVEY }], reviewos: { plugins: ["./plugin"] } };
  expectPrinted(await scene.finish(keys, files), ["engine", ...EVERYWHERE]);
  const inSandbox = { steps: [{ run: 'echo "> ${PWD%%/job-*}"' }], reviewos: keys.reviewos };
  expectPrinted(await scene.finish(inSandbox), ["engine", join(env.XDG_CACHE_HOME, "reviewos/work")]);
  expect((await scene.finishFork(keys, undefined, files)).reason).toContain("which an untrusted job never gets");
  rmSync("/run/podman/podman.sock");
});

describe("--isolation container", () => {
  test("runs a job in its label's image, as root, with its services on localhost", async () => {
    const { finish } = await withEngine({
      isolation: "container",
      labels: ["tiny", "full"],
      images: { tiny: TINY, full: BASE },
    });
    const run = `echo "> $(id -u) $(redis-cli -p 16379 ping)"; test -e ${shared.instance.app.folder} || echo "> no data folder"`;
    const services = { cache: { image: REDIS, ports: ["16379:6379"] } };
    expectPrinted(await finish({ "runs-on": "full", services, steps: [{ run }] }), ["0 PONG", "no data folder"]);
  });

  test("keeps a fork's job, its services and its actions to the server and the internet", async () => {
    const { finishFork } = await withEngine({ isolation: "container", images: { any: BASE } });
    const steps = [
      { run: `echo "> $(redis-cli -p 16379 ping) $(redis-cli -h cache ping)"\n${SURVEY}` },
      { uses: `docker://${BASE}`, with: { args: "sh survey" } },
    ];
    const run = await finishFork(
      { services: { cache: { image: REDIS, ports: ["16379:6379"] } }, steps },
      { survey: SURVEY },
    );
    expectPrinted(run, ["PONG PONG", "public", "server", "public", "server"]);
  });
});

test.skipIf(lacks("docker"))("docker's client does the same, here against podman's service", async () => {
  const socket = join(shared.instance.root, "engine.sock");
  const service = Bun.spawn(["podman", "system", "service", "--time=0", `unix://${socket}`], { stderr: "ignore" });
  process.env.DOCKER_HOST = `unix://${socket}`;
  try {
    await until("the socket", () => existsSync(socket));
    const steps = [
      { run: 'echo "> $(redis-cli -h cache ping)"' },
      { uses: `docker://${TINY}`, with: { args: "echo '> action'" } },
    ];
    const { finish } = await withEngine({ container_engine: "docker" });
    expectPrinted(await finish({ container: BASE, services: { cache: REDIS }, steps }), ["PONG", "action"]);
  } finally {
    delete process.env.DOCKER_HOST;
    service.kill();
  }
});

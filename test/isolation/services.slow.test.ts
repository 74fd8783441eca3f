// Services and toolchains on a runner that has no container engine.
import { afterEach, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { findInstalled } from "../../runner/services/recipes.ts";
import { freePorts } from "../support/daemons.ts";
import { lacksSandbox } from "../support/sandbox.ts";
import { job, runnerFor, scene, sharedInstance, workflow } from "../support/scene.ts";
import { lacks, until, writeFiles } from "../support/shell.ts";
import { isRunning, printed, runnerScene } from "./support.ts";

const shared = sharedInstance();
const MODES = ["host", ...((await lacksSandbox()) ? [] : ["sandbox"])];
const lacksServer = (name, ...clients) => lacks(findInstalled(name)?.server ?? name, ...clients);

describe.skipIf(lacksServer("postgres", "psql", "redis-server", "redis-cli")).each(MODES)("%s", (isolation) => {
  test("PostgreSQL and Redis are ready for the first step, with their env and ports, and go with the job", async () => {
    const [port] = freePorts(1);
    const env = { POSTGRES_USER: "app", POSTGRES_PASSWORD: "it's @ secret", POSTGRES_DB: "shop" };
    const services = {
      db: {
        image: "docker.io/library/postgres:16-alpine",
        env,
        ports: [`${port}:5432`],
        options: "--health-cmd pg_isready",
      },
      "my-cache": { image: "redis:7", ports: [6379], command: "redis-server --maxmemory 7mb" },
      off: { image: "" },
    };
    const run = `
      echo "> $DB_HOST $DB_PORT $(psql "$DB_URL" -Atc 'select current_user, current_database()')"
      PGPASSWORD=wrong psql -h 127.0.0.1 -p ${port} -U app shop -c '' 2> /dev/null || echo "> refused"
      echo "> $(redis-cli -u "$MY_CACHE_URL" config get maxmemory | xargs)"
      test "$MY_CACHE_PORT" = "\${{ job.services.my-cache.ports[6379] }}"`;
    const { logs, state } = await (await runnerScene(shared.instance, { isolation })).finish({
      services,
      steps: [{ run }],
    });
    expect([state, printed(logs)], logs).toEqual([
      "succeeded",
      [`127.0.0.1 ${port} app|shop`, "refused", "maxmemory 7340032"],
    ]);
    expect(isRunning(String(port))).toBe(false);
  });
});

describe.skipIf(lacks("redis-server", "redis-cli"))("a service", () => {
  test("is private to its job, and jobs that want one port take turns", async () => {
    const [port] = freePorts(1);
    const { repository, on } = await runnerScene(shared.instance);
    const services = { redis: { image: "redis", ports: [`${port}:6379`] } };
    const steps = [{ run: `echo "> $(redis-cli -p ${port} incr visits)"` }];
    const { logs } = await repository.finish(
      workflow({ test: on({ services, steps, strategy: { matrix: { leg: [1, 2, 3] } } }) }),
    );
    expect(printed(logs), logs).toEqual(["1", "1", "1"]);
  });

  test("that cannot start fails the job before its first step, and says why", async () => {
    const { finish } = await runnerScene(shared.instance);
    using taken = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
    const reasonFor = async (service) => {
      const { logs, reason } = await finish({
        services: { service },
        steps: [{ if: "always()", run: 'echo "> step"' }],
      });
      expect(printed(logs)).toEqual([]);
      return reason;
    };
    expect(await reasonFor({ image: "acme/own-thing:1" })).toMatch(
      /needs the image acme\/own-thing:1.*can start only.*"redis"/,
    );
    expect(await reasonFor({ image: "redis", ports: [`${taken.port}:6379`] })).toContain("is in use on this machine");
    expect(await reasonFor({ image: "redis", command: "--no-such-setting 1" })).toMatch(/has exited.*no-such-setting/s);
  });
});

test.skipIf(lacksServer("mariadb", "mariadb", "mariadb-install-db"))(
  "mysql is served with its user and database",
  async () => {
    const env = { MYSQL_ROOT_PASSWORD: "top", MYSQL_DATABASE: "shop", MYSQL_USER: "app", MYSQL_PASSWORD: "it's" };
    const client = 'mariadb --no-defaults -N -h "$DB_HOST" -P "$DB_PORT"';
    const run = `
    echo "> $(${client} -u app -p"it's" shop -e 'create table t (n int); select database()')"
    echo "> $(${client} -u root -ptop -e 'show tables from shop')"
    ${client} -u root -e '' 2> /dev/null || echo "> refused"`;
    const { logs } = await (await runnerScene(shared.instance)).finish({
      services: { db: { image: "mysql:8", env } },
      steps: [{ run }],
    });
    expect(printed(logs), logs).toEqual(["shop", "t", "refused"]);
  },
);

describe("pantry", () => {
  const { PATH } = process.env;
  afterEach(() => {
    process.env.PATH = PATH;
  });

  /** A stand-in, which prints what pantry's source does. */
  async function install(script) {
    const folder = join(shared.instance.root, shared.instance.uniqueName("pantry"));
    await writeFiles(folder, { "bin/pantry": `#!/bin/sh\n${script}\n`, "env/tool": '#!/bin/sh\necho "> pinned"\n' });
    process.env.PATH = `${folder}/bin:${PATH}`;
    return folder;
  }
  const FILES = { "deps.yaml": "dependencies:\n  - tool@1\n" };

  test("puts the repository's tools on the PATH, behind what a step adds", async () => {
    await install(`test "$*" = env && test -f deps.yaml || exit 2; echo installing >&2
      printf 'export PANTRY_CURRENT_PROJECT="%s"\\nPATH="%s:$PATH"\\nexport PATH\\n' "$PWD" "\${0%/bin/*}/env"`);
    const steps = [{ run: 'tool; echo "$PWD/own" >> "$GITHUB_PATH"' }, { run: "tool" }];
    const { logs } = await (await runnerScene(shared.instance)).finish(
      { steps },
      { ...FILES, "own/tool": '#!/bin/sh\necho "> own"\n' },
    );
    expect(printed(logs), logs).toEqual(["pinned", "own"]);
  });

  test("that fails fails the job, and one that is absent is a line in the log", async () => {
    const { finish } = await runnerScene(shared.instance);
    const absent = await finish("true", FILES);
    expect([absent.state, absent.logs]).toEqual([
      "succeeded",
      expect.stringContaining("pantry, which is not installed"),
    ]);
    await install("echo no such package; exit 1");
    const failing = await finish("true", FILES);
    expect([failing.state, failing.logs]).toEqual(["failed", expect.stringContaining("no such package")]);
  });

  test("starts a service that is not installed, unless it is running already", async () => {
    const [port] = freePorts(1);
    const folder = await install('echo "$*" >> "${0%/bin/*}/calls"');
    const { finish } = await runnerScene(shared.instance);
    const keys = {
      services: { cache: { image: "memcached:1", ports: [`${port}:11211`] } },
      steps: [{ run: 'echo "> $CACHE_URL"' }],
    };
    const first = finish(keys);
    const calls = () =>
      Bun.file(join(folder, "calls"))
        .text()
        .catch(() => "");
    await until("pantry to be asked", calls);
    using _service = Bun.listen({ hostname: "127.0.0.1", port, socket: { data() {} } });
    for (const { logs } of [await first, await finish(keys)]) {
      expect(printed(logs), logs).toEqual([`memcached://127.0.0.1:${port}`]);
    }
    expect(await calls()).toBe(`start memcached --port ${port}\n`);
  });
});

describe("a job goes to a runner that can run it", () => {
  const own = sharedInstance();

  test("one with a container waits for an engine, and says so", async () => {
    const { repository, runner } = await scene(own, { abilities: [] });
    const strategy = { matrix: { image: ["node:22", ""] } };
    const { number } = await repository.start(workflow({ test: job({ strategy, container: "${{ matrix.image }}" }) }));
    expect((await runner.claimAll()).map(({ contexts }) => contexts.matrix.image)).toEqual([""]);
    expect((await repository.run(number)).job("test (node:22)").reason).toContain(
      "no matching runner has podman or docker",
    );
    expect(await (await runnerFor(repository, { abilities: ["containers"] })).drain()).toEqual(["test (node:22)"]);
  });

  test("one with services passes over a runner that lacks them, while another has them", async () => {
    const { repository, runner: bare } = await scene(own, { abilities: ["service:redis"] });
    const stocked = await runnerFor(repository, { abilities: ["service:postgres"] });
    const engine = await runnerFor(repository, { abilities: ["containers"] });
    const needing = (image) => job({ services: { one: { image } } });
    await repository.start(
      workflow({
        known: needing("postgres:16"),
        odd: needing("acme/odd"),
        step: job({ steps: [{ uses: "docker://alpine" }] }),
      }),
    );
    expect([await bare.drain(), await stocked.drain(), await engine.drain()]).toEqual([[], ["known"], ["odd", "step"]]);
  });
});

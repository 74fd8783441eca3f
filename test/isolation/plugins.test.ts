import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { STEP_KEYS_PATH, whyNotVerified } from "../../src/protocol/signatures.ts";
import { poolScene } from "../fleet/support.ts";
import { job, script, sharedInstance, workflow } from "../support/scene.ts";
import { Running, reviewos } from "../support/served.ts";
import { lacks, scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { printed, runnerScene } from "./support.ts";

const shared = sharedInstance();

const MANIFEST = `name: greeter
hooks: [pre-command]
parameters:
  who: {required: true}
  tone: {enum: [warm, cold], default: warm}
  times: {type: number}
  also: {type: list}
`;
const greeter = (word, manifest = MANIFEST) => ({
  "plugin.yml": manifest,
  "lib/word": word,
  "hooks/pre-command": `#!/bin/sh
    echo "> $(cat "$REVIEWOS_PLUGIN_PATH/lib/word")" $REVIEWOS_PLUGIN_GREETER_WHO $REVIEWOS_PLUGIN_GREETER_TONE $REVIEWOS_PLUGIN_GREETER_ALSO
    echo "GREETED=yes" >> "$REVIEWOS_ENV"`,
  "hooks/pre-exit": '#!/bin/sh\necho "> not in the manifest"\n',
});
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const using = (plugins, keys) => workflow({ test: job({ ...keys, reviewos: { plugins } }) });

async function published(files = greeter("hello"), caller = shared.instance.admin, options = {}) {
  const source = await caller.repository(options);
  await source.push(files);
  await source.push({}, { ref: "refs/tags/v1" });
  return { source, name: `${source.owner}/${source.name}`, sha: await source.git("rev-parse", "HEAD") };
}

/** Why the job failed without going to a runner. */
async function refusal(repository, plugins, files) {
  const { state, reason } = (await repository.start(using(plugins), files)).job("test");
  return state === "failed" ? reason : state;
}

test("a plugin from a repository runs with its parameters, and a re-run keeps the commit that its tag meant", async () => {
  const { source, name, sha } = await published();
  const { finish, repository } = await runnerScene(shared.instance);
  const { logs, number } = await finish({
    reviewos: { plugins: [{ [`${name}#v1`]: { who: "you", also: ["a", "b"] } }] },
  });
  expect(printed(logs), logs).toEqual(["hello you warm a b"]);
  expect(logs).toContain(`is commit ${sha}`);

  await source.commit(greeter("moved"));
  await source.git("push", "--force", source.remote, "HEAD:refs/tags/v1");
  await repository.post("/api/repos/workflow-runs/rerun", { number, scope: "all" });
  expect(printed(await repository.logs(await repository.reaches(number)))).toEqual(["hello you warm a b"]);
});

test("a generated job can name a plugin", async () => {
  const { finish, on } = await runnerScene(shared.instance);
  const jobs = { made: on({ reviewos: { plugins: [{ "./plugin": { who: "generated" } }] } }) };
  const { logs } = await finish("reviewos-upload jobs.yml", {
    "jobs.yml": JSON.stringify({ jobs }),
    ...under("plugin", greeter("hi")),
  });
  expect(printed(logs), logs).toEqual(["hi generated warm"]);
});

describe("at dispatch", () => {
  test.each([
    [{}, '"who" is required'],
    [{ who: "x", tones: "warm" }, 'no parameter "tones". Did you mean "tone"?'],
    [{ who: "x", tone: "hot" }, 'must be "warm" or "cold"'],
    [{ who: "x", times: "2" }, "must be a number"],
    [{ who: ["x"] }, "must be one value"],
    [{ who: "x", times: 2 }, "queued"],
  ])("the parameters %j give: %s", async (parameters, words) => {
    const files = under("plugin", greeter("hi"));
    expect(await refusal(await shared.instance.repository(), [{ "./plugin": parameters }], files)).toContain(words);
  });

  test.each([
    ["name: x\nhooks: [command]\n", "plugin.yml:2:9"],
    ["name: x\nhooks: [pre-bootstrap]\n", "the machine's alone"],
    ["name: x\nhooks: [environment]\n", "has no file hooks/environment"],
    ["name: x\nhooks: pre-command\nrequires: [root]\n", '"docker-socket"'],
    ["\uFEFFname: x\r\nhooks: [pre-command]\r\n", "queued"],
    [null, "has no plugin.yml"],
  ])("the manifest %j gives: %s", async (manifest, words) => {
    const files = under("plugin", greeter("hi", manifest));
    expect(await refusal(await shared.instance.repository(), ["./plugin"], files)).toContain(words);
  });

  test("a plugin that is missing, too large or another owner's private one is refused", async () => {
    const repository = await shared.instance.repository();
    const own = await published();
    const hidden = await published(greeter("hi"), shared.instance.user("other"), { isPrivate: true });
    expect(await refusal(repository, [`${hidden.name}#v1`])).toContain("There is no plugin repository");
    expect(await refusal(repository, [`${own.name}#v2`])).toContain('no branch, tag or full commit "v2"');
    expect(await refusal(repository, ["proxi"])).toContain('Did you mean "proxy"?');
    expect(await refusal(repository, ["./plugin"], under("plugin", greeter("x".repeat(2 ** 20))))).toContain(
      "over the limit",
    );
  });

  test("a job with a bad plugin fails without waiting for its needs", async () => {
    const repository = await shared.instance.repository();
    const run = await repository.start(
      workflow({ first: job(), second: job({ needs: "first", reviewos: { plugins: ["proxy"] } }) }),
    );
    expect(run.states).toEqual({ first: "queued", second: "failed" });
  });

  test("the instance's and the owner's policies each only narrow", async () => {
    const { instance } = shared;
    const owner = instance.user("strict");
    const { name, sha } = await published(greeter("hi"), owner);
    const repository = await owner.repository();
    const verdict = (version) => refusal(repository, [{ [name + version]: { who: "x" } }]);
    const setPolicy = (policy, caller = owner) => caller.post("/api/plugin-policy", { owner: "strict", ...policy });

    await expect(setPolicy({ allow: [] }, instance.user("passer-by"))).rejects.toThrow("403");
    await setPolicy({ require_pinning: true });
    for (const version of ["", "#main"]) {
      expect(await verdict(version)).toContain("is not pinned, which strict requires");
    }
    for (const version of ["#v1", `#${sha}`]) expect(await verdict(version)).toBe("queued");
    await setPolicy({ allow: ["strict/*#v2"] });
    expect(await verdict("#v1")).toContain("not among those that strict allows");

    await setPolicy({ allow: ["*"] });
    instance.app.settings.plugins_allow = ["acme/*"];
    const reason = await verdict("#v1");
    instance.app.settings.plugins_allow = ["*"];
    expect(reason).toContain("not among those that this instance allows");
  });
});

describe("a pool", () => {
  // Each has a server of its own, since a pool's runner would take the jobs that other tests leave queued.
  const own = sharedInstance();

  test("runs its plugins first, on jobs that were queued already, and the signature covers them", async () => {
    const { repository, change, enrol, summary } = await poolScene(own.instance);
    const { name, sha } = await published(greeter("hi"), own.instance.admin);
    await repository.start(using([{ proxy: { url: "http://proxy.test" } }]));
    await expect(change("attach-plugin", { plugin: `${name}#v1` })).rejects.toThrow('"who" is required');
    await change("attach-plugin", { plugin: `${name}#v1`, parameters: { who: "all" } });
    expect((await summary()).plugins).toMatchObject([{ plugin: `${name}#v1`, sha }]);

    const assignment = await (await enrol()).claim();
    expect(assignment.plugins.map((plugin) => plugin.name)).toEqual(["greeter", "proxy"]);
    const keys = await (await fetch(own.instance.url + STEP_KEYS_PATH)).json();
    expect(whyNotVerified(assignment, keys)).toBeUndefined();
    assignment.plugins[0].files["lib/word"].content = btoa("changed");
    expect(whyNotVerified(assignment, keys)).toBe("it is not what the server signed");

    await change("detach-plugin", { plugin: name });
    expect((await summary()).plugins).toEqual([]);
  });

  test("refuses a capability until it is granted, and a plugin outside its allowlist", async () => {
    const { repository, change, enrol } = await poolScene(own.instance);
    const runner = await enrol();
    const files = under("plugin", greeter("hi", "name: x\nhooks: pre-command\nrequires: docker-socket\n"));
    const verdict = async () => {
      const { number } = await repository.start(using(["./plugin"]), files);
      return (await runner.claim())?.plugins[0].requires ?? (await repository.run(number)).job("test").reason;
    };
    expect(await verdict()).toMatch(/requires "docker-socket", which the pool ".*" does not grant/);
    await change("set-plugin-policy", { capabilities: ["docker-socket"] });
    expect(await verdict()).toEqual(["docker-socket"]);
    await change("set-plugin-policy", { allow: ["acme/*"] });
    expect(await verdict()).toContain("is not among those that the pool");
  });

  test("hands out no plugin whose stored files were altered", async () => {
    const { repository, enrol } = await poolScene(own.instance);
    const { number } = await repository.start(
      using([{ "./plugin": { who: "x" } }]),
      under("plugin", greeter("altered")),
    );
    own.instance.app.db.run("UPDATE plugin_files SET files = files || ' '");
    expect(await (await enrol()).claim()).toBeNull();
    expect((await repository.run(number)).job("test").reason).toContain("were altered in the database");
  });

  test("with test-reports attached records every job's tests, and leaves each job's result alone", async () => {
    const { repository, change, token } = await poolScene(own.instance);
    await change("attach-plugin", { plugin: "test-reports" });
    const env = { XDG_CACHE_HOME: join(own.instance.root, "cache") };
    await using _runner = new Running(["runner", "--url", own.instance.url, "--token", token], { env });
    const report = (inside) => `echo '<testsuite><testcase name="adds">${inside}</testcase></testsuite>' > junit.xml`;
    const run = await repository.finish(
      workflow({ good: script(report("")), bad: script(`${report("<failure/>")}; exit 1`), none: job() }),
    );
    expect(run.states, run.logs).toEqual({ good: "succeeded", bad: "failed", none: "succeeded" });
    const { runs } = await repository.get("/api/repos/tests", { view: "runs" });
    expect(runs.map(({ suite, passed, failed }) => [suite, passed, failed]).sort()).toEqual([
      ["bad", 0, 1],
      ["good", 1, 0],
    ]);
  });
});

describe.skipIf(lacks("curl", "openssl"))("built in", () => {
  const listen = (options) => Bun.serve({ hostname: "127.0.0.1", port: 0, ...options });

  test("proxy sends requests through the proxy", async () => {
    using proxy = listen({ fetch: ({ url }) => new Response(`> proxied ${new URL(url).hostname}\n`) });
    const plugins = [{ proxy: { url: proxy.url.origin, bypass: [".corp.test"] } }];
    const steps = [{ run: 'curl -sS --proxy "$http_proxy" http://far.test/; echo "> $NO_PROXY"' }];
    const { logs } = await (await runnerScene(shared.instance)).finish({ steps, reviewos: { plugins } });
    expect(printed(logs), logs).toEqual(["proxied far.test", "localhost,127.0.0.1,127.0.0.1,.corp.test"]);
  });

  test("certificates makes a private authority trusted", async () => {
    await using folder = await scratchFolder();
    const request =
      "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    await sh(request.split(" "), { cwd: folder.path });
    const [key, cert] = await Promise.all(["key", "cert"].map((name) => Bun.file(join(folder.path, name)).text()));
    using server = listen({ tls: { key, cert }, fetch: () => new Response("> trusted\n") });
    const { finish } = await runnerScene(shared.instance);
    const steps = [{ run: `curl -s --noproxy '*' ${server.url} || echo "> distrusted"` }];
    expect(printed((await finish({ steps })).logs)).toEqual(["distrusted"]);
    expect(printed((await finish({ steps, reviewos: { plugins: [{ certificates: { pem: cert } }] } })).logs)).toEqual([
      "trusted",
    ]);
  });

  test("registry-login writes credentials for each registry, and hides them", async () => {
    const { finish, repository } = await runnerScene(shared.instance);
    const login = (registry) => ({ "registry-login": { registry, username: "robot", password: "REGISTRY_KEY" } });
    const expected = JSON.stringify({
      auths: { "one.test": { auth: btoa("robot:a-secret") }, "two.test": { auth: btoa("robot:a-secret") } },
    });
    const steps = [{ run: 'cmp expected.json "$DOCKER_CONFIG/config.json" && echo "> $(cat "$REGISTRY_AUTH_FILE")"' }];
    const keys = { steps, reviewos: { plugins: [login("one.test"), login("two.test")] } };
    expect((await finish(keys)).logs).toContain("does not have the secret");
    await repository.post("/api/repos/secrets", { name: "REGISTRY_KEY", value: "a-secret" });
    const { logs } = await finish(keys, { "expected.json": `${expected}\n` });
    expect(printed(logs), logs).toEqual([expected.replaceAll(btoa("robot:a-secret"), "***")]);
  });
});

test("reviewos plugin try runs a folder's hooks around a command, and checks its parameters", async () => {
  await using folder = await scratchFolder();
  await writeFiles(folder.path, greeter("hello"));
  const good = await reviewos([
    "plugin",
    "try",
    folder.path,
    "--with",
    "who=you",
    "--with",
    "also=[a, b]",
    "--",
    "sh",
    "-c",
    'echo "> $GREETED"; exit 1',
  ]);
  expect([good.status, printed(good.stdout)], good.stderr).toEqual([1, ["hello you warm a b", "yes"]]);
  const bad = await reviewos(["plugin", "try", folder.path, "--with", "times=many"]);
  expect([bad.status, bad.stderr]).toEqual([2, expect.stringMatching(/"who" is required.*"times" must be a number/)]);
});

import { beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import fc from "fast-check";
import { freePort } from "../../runner/services/ports.ts";
import { FrameQueue, FrameSender } from "../../src/common/frames.ts";
import { isRunning, runnerScene, uniqueSeconds } from "../isolation/support.ts";
import { launchChromium, openTab } from "../support/chromium.ts";
import { holds } from "../support/properties.ts";
import { sharedInstance, workflow } from "../support/scene.ts";
import { Running } from "../support/served.ts";
import { lacks, PROJECT, until, writeFiles } from "../support/shell.ts";
import { ci, inside, TerminalUser, variablesFor } from "./support.ts";

const shared = sharedInstance();
let scene, repository, number;
beforeAll(async () => {
  scene = await runnerScene(shared.instance);
  ({ repository } = scene);
  ({ number } = await scene.finish("echo kept > file; false"));
});

test("frames arrive once each and in order, whichever requests are repeated or turned away", async () => {
  const fates = fc.infiniteStream(fc.constantFrom("once", "twice", "full"));
  const property = fc.asyncProperty(fc.array(fc.nat(), { maxLength: 100 }), fates, async (frames, fate) => {
    const queue = new FrameQueue();
    const received = [];
    const sender = new FrameSender(async (batch) => {
      const times = { full: 0, once: 1, twice: 2 }[fate.next().value];
      for (let time = 0; time < times; time++) {
        queue.write(batch);
        // The first answer to the reader is lost.
        queue.read(received.length);
        received.push(...queue.read(received.length));
      }
      return { next: queue.next };
    });
    for (const frame of frames) await sender.push(frame);
    await sender.flush();
    expect(received).toEqual(frames);
  });
  await holds(property, 200);
});

test("megabytes pass both ways unchanged, and a command need not read its input", async () => {
  const input = Buffer.from(crypto.getRandomValues(new Uint8Array(60_000)))
    .toString("base64")
    .repeat(40);
  const { stdout, status } = await ci(repository, ["shell", number, "--", "gzip | tee copy.gz | gunzip"], { input });
  expect([status, Bun.hash(stdout)]).toEqual([0, Bun.hash(input)]);
  expect((await ci(repository, ["shell", number, "--", "true"], { input })).status).toBe(0);
  expect(await ci(repository, ["shell", number, "--", "no-such", "thing"])).toMatchObject({ status: 127 });
});

test("interrupting the command line stops the command, and so does a time limit", async () => {
  const seconds = uniqueSeconds();
  const running = new Running(["ci", "shell", `${number}`, "--", "sleep", seconds], { env: variablesFor(repository) });
  await until(
    "it to start",
    async () => (await inside(repository, number, `pgrep -f '^sleep ${seconds}'`)).status === 0,
  );
  expect(await running.stop("SIGINT")).toBe(130);
  await until("it to stop", () => !isRunning(seconds));
  expect(await inside(repository, number, `sleep ${seconds}`, { timeout_seconds: 1 })).toMatchObject({ status: null });
  await until("it to stop", () => !isRunning(seconds));
  const long = await inside(repository, number, "seq 100000");
  expect([long.truncated, long.output.endsWith("\n100000\n")]).toEqual([true, true]);
});

test("with several failed jobs, it asks which", async () => {
  const run = await repository.finish(
    workflow({
      test: scene.on({
        strategy: { "fail-fast": false, matrix: { n: [1, 2] } },
        steps: [{ run: "false", env: { N: "${{ matrix.n }}" } }],
      }),
    }),
  );
  expect((await ci(repository, ["shell", run.number])).stderr).toContain('--job: "test (1)" or "test (2)"');
  expect((await ci(repository, ["shell", run.number, "--job", "test (2)", "--", "printenv", "N"])).stdout).toBe("2\n");
});

test("an assistant is offered the tool only if its token has the scope", async () => {
  const connect = async ({ token }) => {
    const client = new Client({ name: "test", version: "1" });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", shared.instance.url), { requestInit }));
    return client;
  };
  const without = await connect(repository.caller.withToken({ scopes: { actions: "admin", contents: "write" } }));
  expect((await without.listTools()).tools.map(({ name }) => name)).not.toContain("run_in_failed_job");
  const given = { owner: repository.owner, repo: repository.name, number, command: "cat file" };
  const answer = await (await connect(repository.caller)).callTool({ name: "run_in_failed_job", arguments: given });
  expect(answer.structuredContent).toEqual({ status: 0, output: "kept\n", truncated: false });
});

test.skipIf(lacks("nginx"))("a shell works with both its ends behind the manual's proxy", async () => {
  const folder = join(shared.instance.root, "nginx");
  const port = freePort();
  const site = readFileSync(join(PROJECT, "docs/deploy/nginx.conf"), "utf8")
    .replace("443 ssl", `127.0.0.1:${port}`)
    .replace(/^ *ssl_.*\n/gm, "")
    .replace("http://127.0.0.1:3000", shared.instance.url);
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    .map((kind) => `${kind}_temp_path ${kind};`)
    .join(" ");
  const settings = `daemon off; master_process off; pid pid; events {} http { access_log off; ${paths} ${site} }`;
  await writeFiles(folder, { "nginx.conf": settings });
  await using _proxy = Bun.spawn(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]);
  const url = `http://127.0.0.1:${port}`;
  const behind = await runnerScene(shared.instance, { url });
  const run = await behind.finish("false");
  await using person = new TerminalUser(behind.repository, [run.number], { REVIEWOS_URL: url });
  await person.sees(/[$#] /);
  await person.types("echo $((6 * 7))\r", /42/);
  await behind.runner.stop();
  await person.sees(/its runner was stopped/);
});

test.skipIf(lacks("chromium"))("the run's page leads to a terminal, which resizes and takes Ctrl-C", async () => {
  await using browser = await launchChromium();
  const tab = await openTab(browser, repository.caller);
  const complaints = [];
  tab.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  await tab.goto(`${repository.path}/run/${number}`);
  if (process.env.SHOTS) await tab.screenshot({ path: `${process.env.SHOTS}/run.png` });
  await tab.getByRole("link", { name: "Open a shell" }).click();
  await tab.getByRole("button", { name: "Open the shell" }).click();
  const screen = tab.locator(".xterm-rows");
  const types = async (line, answer) => {
    await tab.keyboard.type(`${line}\n`);
    await screen.getByText(answer).first().waitFor();
  };
  await screen.getByText(/[$#]/).first().waitFor();
  await types('wide=$COLUMNS; ls --color -a; echo "é $(cat file)"', "é kept");
  if (process.env.SHOTS) await tab.screenshot({ path: `${process.env.SHOTS}/shell.png` });
  await tab.setViewportSize({ width: 700, height: 800 });
  await types(
    'clear; until [ "$(stty size | cut -d" " -f2)" -lt $wide ]; do sleep 0.1; done; echo nar""row; sleep 600',
    "narrow",
  );
  await tab.keyboard.press("Control+c");
  await tab.keyboard.type("exit 3\n");
  await tab.getByText("The shell has ended, with exit status 3.").waitFor();
  expect(complaints).toEqual([]);

  const forged = await tab.request.post(`${tab.url().split("?")[0]}?call=open`, { data: { csrf: "guess", input: {} } });
  expect(forged.status()).toBe(403);
});

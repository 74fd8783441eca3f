// The README's first screen, through the command line and git alone.
import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { javascriptAction, publishAction } from "../support/actions.ts";
import { reviewos, serve } from "../support/served.ts";
import { capture, scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { Visitor } from "../support/visitor.ts";

const PROJECT_FILES = {
  "greet.sh": "#!/bin/sh\necho hello $1\n",
  ".github/workflows/ci.yml": `name: CI
on: push
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        who: [world, moon]
    steps:
      - uses: tools/setup-greeter@v1
      - run: ./greet.sh \${{ matrix.who }} && greeter
  ship:
    needs: test
    runs-on: ubuntu-24.04
    steps:
      - run: echo shipped
`,
};

const SETUP = `
  const { appendFileSync } = require("node:fs");
  appendFileSync(process.env.GITHUB_PATH, [process.env.RUNNER_TOOL_CACHE, "greeter/1.2.3", process.arch, "bin"].join("/"));`;

test("from an empty folder to a green run", async () => {
  await using root = await scratchFolder();
  const [origin, cwd, tool] = ["origin", "project", "tool"].map((name) => join(root.path, name));
  await publishAction(origin, "tools/setup-greeter", javascriptAction({ main: SETUP }));
  await writeFiles(tool, { "bin/greeter": "#!/bin/sh\necho from the tool cache\n" });
  await reviewos(["tools", "add", "greeter", "1.2.3", tool], { env: { XDG_CACHE_HOME: join(root.path, "cache") } });

  const actions = ["--actions-host", "actions.example", "--actions-origin", `actions.example=file://${origin}`];
  await using server = await serve(root.path, ["--runner", ...actions]);
  const link = await server.prints(/(http\S+\/sign-in\/\S+)/);
  const remote = await server.prints(/git push (\S+) HEAD/);
  expect(statSync(join(server.data, "application.key")).mode & 0o777).toBe(0o600);

  await writeFiles(cwd, PROJECT_FILES);
  await sh(["sh", "-c", `git init -q && git add -A && git commit -q -m Start && git remote add origin ${remote}`], {
    cwd,
  });
  const push = await capture(["git", "push", remote, "HEAD"], { cwd });
  expect(push.stderr).toContain(`${server.url}/admin/my-project/run/1`);

  const followed = await reviewos(["ci", "logs", "--follow"], { cwd });
  for (const line of ["hello world", "hello moon", "from the tool cache", "shipped"]) {
    expect(followed.stdout).toContain(`\n${line}\n`);
  }
  expect(followed.status).toBe(0);
  expect((await reviewos(["ci", "runs"], { cwd })).stdout).toMatch(/^#1 +✓ succeeded +CI +Start/);
  expect((await reviewos(["ci", "run", "1"], { cwd })).stdout).toContain("test (moon)");

  const owner = new Visitor(server.url);
  const stranger = new Visitor(server.url);
  await owner.open(link);
  expect((await owner.open("/admin/my-project/run/1")).text).toContain("succeeded");
  expect((await stranger.open(link)).status).toBe(410);
  expect((await stranger.open("/admin/my-project/run/1")).status).toBe(404);
  expect(await server.stop()).toBe(0);
});

// npm run test:installs: the main job, outside the checkout, from each way of installing. It needs npm's registry.
import { expect, test } from "bun:test";
import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { Running } from "../support/served.ts";
import { capture, PROJECT, scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { Visitor } from "../support/visitor.ts";

const WORKFLOW = `on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./greet
      - run: reviewos-meta set ran yes
`;

const PROJECT_FILES = {
  ".github/workflows/ci.yml": WORKFLOW,
  "greet/action.yml": "name: Greet\ndescription: Greets\nruns: { using: node20, main: index.js }\n",
  "greet/index.js": 'console.log("hello from", ["an", "action"].join(" "));',
  // Settings of the user's own, which must not reach us.
  ".env": "REVIEWOS_LISTEN=nonsense",
  "bunfig.toml": 'preload = ["./missing.js"]',
  "tsconfig.json": '{ "compilerOptions": { "jsx": "react-jsx", "jsxImportSource": "missing" } }',
};

async function goesGreen(root, program, env = {}) {
  const cwd = join(root, "project");
  const options = { cwd, env: { XDG_CACHE_HOME: join(root, "cache"), ...env } };
  await writeFiles(cwd, PROJECT_FILES);
  await sh(["sh", "-c", "git init -q && git add -A && git commit -q -m Start"], options);

  const flags = ["--data", join(root, "data"), "--listen", "127.0.0.1:0", "--runner"];
  await using server = new Running(["serve", ...flags], { ...options, program: [program] });
  const link = await server.prints(/(http\S+\/sign-in\/\S+)/);
  const remote = await server.prints(/git push (\S+) HEAD/);
  await sh(["sh", "-c", `git remote add origin ${remote} && git push origin HEAD`], options);
  const followed = await capture([program, "ci", "logs", "--follow"], options);
  expect(followed).toMatchObject({ status: 0, stdout: expect.stringContaining("hello from an action") });

  const owner = new Visitor(new URL(link).origin);
  await owner.open(link);
  expect((await owner.open("/admin/my-project/run/1")).text).toContain("succeeded");
  expect(await server.stop()).toBe(0);
}

async function installGlobally(root, source, ...flags) {
  await sh(["npm", "install", "--global", "--prefix", root, "--no-audit", "--no-fund", ...flags, source], {
    cwd: root,
  });
  return join(root, "bin/reviewos");
}

test.concurrent("the bare binary, where there is no Bun and no Node", async () => {
  await using root = await scratchFolder();
  const bin = join(root.path, "bin");
  const program = join(root.path, "reviewos");
  mkdirSync(bin);
  const programs = new Map(["/bin", "/usr/bin"].flatMap((folder) => readdirSync(folder).map((name) => [name, folder])));
  for (const [name, folder] of programs) {
    if (!/^(bun|node|np[mx])/.test(name)) symlinkSync(join(folder, name), join(bin, name));
  }
  if (process.env.REVIEWOS_BIN) cpSync(process.env.REVIEWOS_BIN, program);
  else await sh(["npm", "run", "compile", "--", "--outfile", program], { cwd: PROJECT });
  await goesGreen(root.path, program, { PATH: bin });
});

test.concurrent("a tarball from npm pack, without install scripts", async () => {
  await using root = await scratchFolder();
  const tarball = await sh(["npm", "pack", "--silent", "--pack-destination", root.path], { cwd: PROJECT });
  await goesGreen(root.path, await installGlobally(root.path, join(root.path, basename(tarball)), "--ignore-scripts"));
});

test.concurrent("npm install -g of a git URL", async () => {
  await using root = await scratchFolder();
  const copy = join(root.path, "source");
  const isSource = (path) => !/^(\.git|node_modules|dist|data)$/.test(relative(PROJECT, path));
  cpSync(PROJECT, copy, { recursive: true, filter: isSource });
  await sh(["sh", "-c", "git init -q && git add -A && git commit -q -m Release"], { cwd: copy });
  await goesGreen(root.path, await installGlobally(root.path, `git+file://${copy}`));
});

import { expect, test } from "bun:test";
import { join } from "node:path";
import { findImagePrograms } from "../../runner/machine/programs.ts";
import { nameComparisons } from "../../src/imports/github/report/expressions.ts";
import { machinesFor } from "../../src/imports/github/report/machines.ts";
import { Instance } from "../support/instance.ts";
import { FOLDER, job, workflow } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { scratchFolder, sh, writeFiles } from "../support/shell.ts";

const FILES = {
  [`${FOLDER}/ci.yml`]: `\uFEFFon: [push, watch]
jobs:
  test:
    if: github.repository_owner == 'old'
    strategy: { matrix: { os: [ubuntu-latest, windows-latest] } }
    runs-on: \${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: tools/lint@v1
      - uses: ./.github/actions/build
      # \${{ secrets.IN_A_COMMENT }}
      - run: echo \${{ secrets.npm_token || secrets.GITHUB_TOKEN }}
  called:
    uses: ./.github/workflows/called.yml
  shared:
    uses: acme/shared/.github/workflows/ci.yml@main
`.replaceAll("\n", "\r\n"),
  [`${FOLDER}/called.yml`]: workflow(
    { a: job({ env: { A: "${{ secrets.passed }}" } }) },
    { on: { workflow_call: { secrets: { passed: {} } } } },
  ),
  [`${FOLDER}/broken.yml`]: "on: push\njobs:\n  a:\n    steps:\n      - uses: tools/private@v1\n",
  ".github/actions/build/action.yml": "runs:\n  using: composite\n  steps:\n    - uses: tools/lint@v9\n",
};

async function planOf(root, env, ...flags) {
  const options = { cwd: root, env: { XDG_CONFIG_HOME: join(root, "config"), ...env } };
  const { stdout, stderr } = await reviewos(["import", "github", "--plan", "--json", ...flags], options);
  expect(stderr).toBe("");
  return JSON.parse(stdout).items.map(
    ({ topic, message, places }) => `${topic}: ${message} ${places.map((place) => place.split("/").at(-1))}`,
  );
}

test("a clone is reported on with no server and no GitHub", async () => {
  await using folder = await scratchFolder();
  await writeFiles(folder.path, FILES);
  expect(await planOf(folder.path, {})).toEqual([
    expect.stringMatching(/^error: .*runs-on.* broken.yml:3$/),
    'unsupported: "watch" is not supported. ci.yml:1',
    "action: acme/shared/.github/workflows/ci.yml@main will not resolve. ci.yml:16",
    "action: tools/lint@v1 will not resolve. ci.yml:9",
    "action: tools/lint@v9 will not resolve. action.yml:4",
    "action: tools/private@v1 will not resolve. broken.yml:5",
    "label: No runner answers to windows-latest. ci.yml:6",
    "secret: NPM_TOKEN is not set. ci.yml:12",
    "name: github.repository_owner is compared with 'old'. ci.yml:4",
    expect.stringMatching(/^unknown: tools.lint is not a well-known action.* ci.yml:9,action.yml:4$/),
  ]);
});

test("a server is asked what it has", async () => {
  await using folder = await scratchFolder();
  const lint = join(folder.path, "origin/tools/lint");
  await writeFiles(folder.path, { ...FILES, "origin/tools/lint/action.yml": "" });
  await sh(["sh", "-c", "git init -q && git add . && git commit -qm One && git tag v1"], { cwd: lint });
  const actions_origin = { "actions.test": `file://${join(folder.path, "origin")}` };
  await using instance = await Instance.start({ actions_host: "actions.test", actions_origin });
  await instance.stubRunner({ labels: ["windows-latest"] });
  await (await instance.repository({ name: "shared" })).push({ [`${FOLDER}/ci.yml`]: FILES[`${FOLDER}/called.yml`] });
  await instance.admin.post("/api/secrets", { owner: "acme", name: "NPM_TOKEN", value: "set" });

  const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: instance.admin.token };
  expect((await planOf(folder.path, env, "--repo", "acme/new")).slice(2)).toEqual([
    "action: actions/checkout@v4 will not resolve. ci.yml:8",
    "action: tools/lint@v9 will not resolve. action.yml:4",
    "action: tools/private@v1 will not resolve. broken.yml:5",
    expect.stringMatching(/^label: No runner answers to ubuntu-latest\. called.yml:\d+,ci.yml:6$/),
    "name: github.repository_owner is compared with 'old', and is 'acme' here. ci.yml:4",
    "unknown: The steps of acme/shared/.github/workflows/ci.yml@main were not read. ci.yml:16",
    expect.stringMatching(/^unknown: tools.lint is not a well-known action/),
  ]);
});

const TOKEN_INPUT = "inputs:\n  token: { default: '${{ github.token }}' }\n";
const NODE = "runs: { using: node24, main: dist/index.js }\n";

const PUBLISHED = {
  "quiet/action.yml": NODE,
  "quiet/dist/index.js": "console.log(1)",
  "comment/action.yml": TOKEN_INPUT + NODE,
  "comment/dist/index.js": 'import "./calls.js"; warn("octokit.rest.orgs.addSecurityManagerTeam() is deprecated")',
  "comment/dist/calls.js": 'o.rest.issues.createComment({}); o.request("POST /gists")',
  "hidden/action.yml": TOKEN_INPUT + NODE,
  "hidden/dist/index.js": "spawn('tool')",
  "outer/action.yml":
    "runs:\n  using: composite\n  steps:\n    - uses: $/comment\n    - uses: tools/gone@v1\n    - { shell: bash, run: mvn verify }\n",
};

test("a server reads what actions do, and is judged by its own API and runners", async () => {
  await using folder = await scratchFolder();
  const kit = join(folder.path, "origin/tools/kit");
  await writeFiles(kit, PUBLISHED);
  await sh(["sh", "-c", "git init -q && git add . && git commit -qm One && git tag v1"], { cwd: kit });
  await writeFiles(folder.path, {
    [`${FOLDER}/ci.yml`]: `on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: tools/kit/quiet@v1
      - uses: tools/kit/hidden@v1
      - uses: tools/kit/outer@v1
      - run: |
          gh release download -R acme/shared
          gh issue pin 1 -R acme/absent
`,
  });
  const actions_origin = { "actions.test": `file://${join(folder.path, "origin")}` };
  await using instance = await Instance.start({ actions_host: "actions.test", actions_origin });
  await instance.stubRunner({ labels: ["ubuntu-latest"], programs: { mvn: false, gh: true } });
  await instance.repository({ name: "shared" });

  const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: instance.admin.token };
  const plan = await planOf(folder.path, env, "--repo", "acme/new");
  expect(plan).toEqual([
    "action: tools/gone@v1 will not resolve. ci.yml:8",
    "api: gh issue pin needs Mutation.pinIssue, which this server's GraphQL lacks. ci.yml:11",
    "permission: tools/kit/comment writes, and the job's token allows none of its writes. ci.yml:8",
    "program: No runner for the job has mvn, which GitHub's have. ci.yml:8",
    "name: A step looks for acme/absent on this server, which does not have it. ci.yml:11",
    expect.stringMatching(/^unknown: tools.gone is not a well-known action/),
    "unknown: tools/kit/comment has code that calls POST /gists, which this server does not serve. ci.yml:8",
    expect.stringMatching(/^unknown: tools.kit.comment may need "issues: write"/),
    "unknown: tools/kit/hidden is given a token, and what it does with it cannot be seen. ci.yml:7",
  ]);
  expect(await planOf(folder.path, env, "--repo", "acme/new")).toEqual(plan);
  expect(instance.app.db.all("SELECT * FROM action_mirrors")).toEqual([]);
});

test.each([
  ["github.repository == 'old/app'", 1],
  ["'old/app' != github.repository && github.repository_owner == 'old'", 2],
  ["github.repository == 'ACME/App'", 0],
  ["startsWith(github.repository, 'acme/')", 0],
  ["!startsWith(github.repository, 'old/')", 1],
  [`contains(fromJSON('["old/app", "acme/app-2"]'), github.repository)`, 1],
  ["github.event.pull_request.head.repo.full_name == 'old/app'", 1],
  ["github.event.pull_request.head.repo.full_name == github.repository", 0],
  ["github.repository_id == 1234", 1],
  ["github.repository_visibility == 'public'", 0],
])("as acme/app, %s has %d comparisons to change", (source, amount) => {
  expect(nameComparisons(source, "acme/app")).toHaveLength(amount);
});

test.each([
  [["self-hosted", "GPU"], undefined, ["gpu,self-hosted"]],
  [["${{ matrix.os || 'linux' }}"], { a: [1], include: [{ a: 2, os: "mac" }] }, ["linux", "mac"]],
  [["${{ matrix.os }}"], { os: ["mac"], node: "${{ fromJSON(needs.a.outputs.b) }}" }, ["mac"]],
  [["${{ github.repository == 'old/app' && 'large' || 'small' }}"], undefined, ["small"]],
  [["${{ matrix.os }}"], "${{ fromJSON(needs.a.outputs.b) }}", undefined],
  [["${{ matrix.os }}"], { os: ["${{ inputs.os }}"] }, undefined],
  [["${{ inputs.os }}"], undefined, undefined],
])("runs-on %j over %j asks for %j", (runsOn, matrix, expected) => {
  const machines = machinesFor({ "runs-on": runsOn, strategy: { matrix } }, "acme/app");
  expect(machines?.map(({ labels }) => labels.join())).toEqual(expected);
});

test("a runner tells the server which programs it has", async () => {
  await using instance = await Instance.start();
  instance.startRunner();
  await (await instance.repository()).finish(workflow({ a: job() }));
  const questions = { owner: "acme", repo: "new", actions: [], calls: [], machines: [{ labels: ["ubuntu-latest"] }] };
  const { equipment } = await instance.admin.post("/api/repos/import/check", questions);
  expect(equipment).toMatchObject([[{ programs: findImagePrograms() }]]);
});

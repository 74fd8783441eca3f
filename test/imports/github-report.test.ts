// How the report judges steps. github-plan.test.ts has the command, and a real server.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { assumedServer } from "../../src/cli/import/github-judges.ts";
import { describeReport, judgeFiles } from "../../src/cli/import/github-report.ts";
import { scopesFor } from "../../src/engine/claims/permissions.ts";
import { KNOWN_ACTIONS } from "../../src/imports/github/report/known-actions.ts";
import { wantedByEndpoint, wantedByMutation } from "../../src/imports/github/report/permissions.ts";
import { commandsIn } from "../../src/imports/github/report/shell.ts";
import { IMAGE_PROGRAMS } from "../../src/protocol/programs.ts";
import { parseWorkflow } from "../../src/workflow/parse.ts";
import { PERMISSION_NAMES } from "../../src/workflow/schema/jobs.ts";
import { admitted, allows, readRules } from "../access/rules.ts";
import { PROJECT } from "../support/shell.ts";

const NEW_SERVER = await assumedServer();
const PROGRAMS = Object.fromEntries(IMAGE_PROGRAMS.map((name) => [name, !["mvn", "cargo"].includes(name)]));
const RUNNER = { isolation: "sandbox", abilities: ["containers"], programs: PROGRAMS };
const CI = ".github/workflows/ci.yml";
const TOKEN = "${{ github.token }}";

function itemsOf(files, { runners = [RUNNER], served = {}, ...options } = {}) {
  const ask = async (questions) => ({
    ...(await NEW_SERVER.ask(questions)),
    actions: questions.actions.map(() => null),
    machines: questions.machines.map(() => null),
    equipment: questions.machines.map(() => runners),
  });
  const judge = { ...NEW_SERVER, ask, served: { ...NEW_SERVER.served, ...served }, secrets: [{ name: "PAT" }] };
  const workflows = Object.keys(files).filter((path) => path.includes("/workflows/"));
  return judgeFiles({ workflows, read: async (path) => files[path] }, "acme/app", judge, options);
}

function workflowOf(steps, job = {}, on = "push") {
  const all = [{ uses: "actions/checkout@v4" }, steps].flat();
  return JSON.stringify({ on, jobs: { a: { "runs-on": "ubuntu-latest", steps: all, ...job } } }, null, 1);
}

const run = (script, token = TOKEN) => ({ run: script, env: { GH_TOKEN: token } });
const script = (text) => ({ uses: "actions/github-script@v8", with: { script: text } });
const writing = (...names) => ({ permissions: Object.fromEntries(names.map((name) => [name, "write"])) });
const verdicts = (items) =>
  items.filter(({ topic }) => topic !== "difference").map(({ topic, message }) => `${topic}: ${message}`);
const API = "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY";
const login = (password) => ({ uses: "docker/login-action@v3", with: { registry: "ghcr.io", password } });

test.each(
  [
    ["a push", { run: "git -C . push origin main" }, {}, /^permission: git push needs "contents: write"/],
    ["a push that may", { run: "git push" }, writing("contents")],
    [
      "a push with the checkout's own token",
      [{ uses: "actions/checkout@v4", with: { token: "${{ secrets.PAT }}" } }, { run: "git push" }],
      {},
    ],
    ["words that are only printed", { run: "echo 'git push' # gh issue pin\ncat <<EOF\ngh gist create\nEOF" }, {}],
    [
      "a push to GitHub",
      { run: `git push https://x:${TOKEN}@github.com/$GITHUB_REPOSITORY` },
      {},
      /^api: git push goes to GitHub/,
    ],
    ["gh that reads", run("n=$(gh pr list --json number)"), {}],
    [
      "gh that writes",
      run('if true; then x="$(gh pr create --fill)"; fi'),
      {},
      /^permission: gh pr create needs "pull-requests/,
    ],
    ["gh on a pull request", run("gh pr comment 1"), writing("issues"), /needs "pull-requests: write", which/],
    ["a flag that writes more", run("gh pr close 1 -d"), writing("pull-requests"), /needs "contents: write"/],
    ["gh with a person's token", run("gh pr create", "${{ secrets.PAT }}"), {}],
    [
      "gh that no job may run",
      run("gh secret set A"),
      { permissions: "write-all" },
      /^permission: .*no job's token can/,
    ],
    ["an approval", run("gh pr review --approve 1"), writing("pull-requests"), /^permission: .*no job's token can/],
    ["gh that is not served", run("gh issue pin 1"), {}, /^api: gh issue pin needs Mutation.pinIssue/],
    [
      "a flag that is not served",
      run("gh issue create --project A"),
      writing("issues"),
      /^api: .*addProjectV2ItemById/,
    ],
    ["gh that is not known", run("gh newer thing"), {}, /^unknown: .*gh newer thing/],
    ["gh on another repository", run("gh release download -R other/tool"), {}, /^name: .*other\/tool/],
    ["gh on this one", run("gh release -R acme/app list"), {}],
    ["gh api, served", run('gh api "repos/$REPO/commits/a/b/status" --jq .state'), {}],
    [
      "gh api, not served",
      run("gh api repos/{owner}/{repo}/pages/builds -X POST"),
      {},
      /^api: .*POST \/repos\/{owner}\/{repo}\/pages\/builds/,
    ],
    ["gh api, below a commit", run("gh api repos/{owner}/{repo}/commits/$SHA/comments"), {}, /^api: /],
    [
      "gh api, which posts its fields",
      run("gh api repos/{owner}/{repo}/issues -f title=A"),
      {},
      /^permission: .*"issues: write"/,
    ],
    ["gh api, turned off", run("gh api repos/{owner}/{repo}/dependabot/alerts"), {}, /^api: .*always off/],
    ["gh api, anywhere", run('gh api "$URL"'), {}, /^unknown: /],
    ["a query that is served", run("gh api graphql -f query='query($n: String!) { user(login: $n) { id } }'"), {}],
    [
      "a query that is not",
      run("q=$(cat <<'Q'\n{ viewer { sponsors { totalCount } } }\nQ\n)\ngh api graphql -f query=\"$q\""),
      {},
      /^api: .*"sponsors"/,
    ],
    ["a query in a file", run("gh api graphql -F query=@a.graphql"), {}, /^unknown: /],
    [
      "curl that writes",
      run(`curl -sX POST -H "Authorization: Bearer $GH_TOKEN" \\\n ${API}/releases`),
      {},
      /^permission: curl needs "contents/,
    ],
    ["curl, not served", run(`curl ${API}/traffic/views`), {}, /^api: curl calls GET/],
    [
      "curl that takes the token to GitHub",
      run('curl -H "Authorization: token $GH_TOKEN" https://api.github.com/repos/a/b'),
      {},
      /^api: curl goes/,
    ],
    [
      "curl that asks GitHub about this repository",
      run("curl https://api.github.com/repos/old/app/pulls/1"),
      {},
      /^api: curl goes/,
    ],
    ["curl that asks GitHub about another", run("curl https://api.github.com/repos/a/b/releases"), {}],
    ["a program with the token", run("npm run release"), {}, /^unknown: npm is given the job's token/],
    [
      "a script that writes",
      script("await github.rest.issues.createComment({ body })"),
      {},
      /^permission: issues.createComment/,
    ],
    ["a script that pages", script("github.paginate(github.rest.issues.listComments, { a })"), {}],
    [
      "a script, not served",
      script("github.rest.repos.createCommitComment({})"),
      {},
      /^api: repos.createCommitComment calls POST/,
    ],
    [
      "a script's request",
      script("github.request(`GET /repos/${owner}/${repo}/stargazers`)"),
      {},
      /^api: .*stargazers/,
    ],
    [
      "a script's mutation",
      script('github.graphql(`mutation { closeIssue(input: { issueId: "${id}" }) { clientMutationId } }`)'),
      {},
      /^permission: .*"issues/,
    ],
    ["a script that hands its client on", script("require('./a.js')({ github, context })"), {}, /^unknown: /],
    ["ghcr.io with the job's token", login("${{ secrets.GITHUB_TOKEN }}"), {}, /^service: .*ghcr.io/],
    ["ghcr.io with another", login("${{ secrets.PAT }}"), {}],
    [
      "ghcr.io in a script",
      { run: `echo ${TOKEN} | docker login ghcr.io -u a --password-stdin` },
      {},
      /^service: .*ghcr.io/,
    ],
    [
      "ghcr.io in a script, with another",
      { run: "echo ${{ secrets.PAT }} | docker login ghcr.io --password-stdin" },
      {},
    ],
    [
      "ghcr.io for a container",
      [],
      { container: { image: "ghcr.io/a/b", credentials: { username: "a", password: TOKEN } } },
      /^service: .*ghcr.io/,
    ],
    ["Pages", { uses: "actions/deploy-pages@v4" }, {}, /^service: .*no Pages/],
    ["CodeQL", { uses: "github/codeql-action/analyze@v4" }, {}, /^service: CodeQL/],
    ["a SARIF upload", { uses: "github/codeql-action/upload-sarif@v4" }, writing("security-events")],
    ["Codecov", { uses: "codecov/codecov-action@v5" }, {}],
    ["an action that is not known", { uses: "some/thing@v1" }, {}, /^unknown: some\/thing/],
    ["a container action", { uses: "docker://alpine" }, {}, /^action: .*not allowed/],
    ["an identity token", [], writing("id-token"), /^unknown: .*identity token/],
    ["a program that is lacking", { run: "A=1 sudo -E mvn verify" }, {}, /^program: No runner for the job has mvn/],
    ["one that a script installs", [{ run: "sudo apt-get install -y maven" }, { run: "mvn verify" }], {}],
    ["one that an action installs", [{ uses: "dtolnay/rust-toolchain@stable" }, { run: "cargo test" }], {}],
    ["one in a container", { run: "mvn verify" }, { container: "maven" }],
    ["one for another system", { run: "mvn verify", if: "runner.os == 'Windows'" }, {}],
    ["docker's daemon in a sandbox", { run: "docker compose up" }, {}, /^program: .*daemon/],
  ].map(([name, steps, job, expected]) => [name, steps, job, expected]),
)("%s", async (_name, steps, job, expected) => {
  const items = await itemsOf({ [CI]: workflowOf(steps, job) });
  expect(verdicts(items)).toEqual(expected ? [expect.stringMatching(expected)] : []);
});

test("a step is followed into a composite action and a script, and placed at its line there", async () => {
  const items = await itemsOf({
    [CI]: workflowOf({ uses: "./tools", with: { key: TOKEN } }),
    "tools/action.yaml":
      "inputs: { key: {} }\nruns:\n  using: composite\n  steps:\n    - shell: bash\n      env: { GH_TOKEN: '${{ inputs.key }}' }\n" +
      "      run: |\n        ./release.sh\n        gh issue close 1\n    - uses: ./tools\n",
    "release.sh": "set -e\n./release.sh\ngh release create v1\n",
  });
  expect(items.map(({ topic, places }) => `${topic} ${places}`)).toEqual([
    "permission tools/action.yaml:9",
    "permission release.sh:3",
  ]);
});

test("what a job may write comes from the default, or from those that call it", async () => {
  const called = { ".github/workflows/called.yml": workflowOf({ run: "git push" }, {}, "workflow_call") };
  const caller = (job) => ({
    [CI]: JSON.stringify({ on: "push", jobs: { a: { uses: "./.github/workflows/called.yml", ...job } } }),
  });
  const topics = async (...given) => (await itemsOf(...given)).map(({ topic }) => topic);
  expect(await topics(called)).toEqual(["unknown"]);
  expect(await topics({ ...called, ...caller({}) })).toEqual(["permission"]);
  expect(await topics({ ...called, ...caller(writing("contents")) })).toEqual([]);
  expect(await topics({ ...called, ...caller({}) }, { writesOnGitHub: true })).toEqual([]);
});

test("an older server, and a runner that does not say what it has, are taken as they are", async () => {
  const files = { [CI]: workflowOf(run("gh pr list; gh api meta")) };
  expect(
    verdicts(
      await itemsOf(files, { served: { endpoints: [], schema: undefined }, runners: [RUNNER, { isolation: "host" }] }),
    ),
  ).toEqual([
    "api: gh api calls GET /meta, which this server does not serve.",
    "api: gh pr list uses GraphQL, which this release of the server lacks.",
    "unknown: It is not known whether the job's runners have gh.",
  ]);
});

test("a parameter that the server refuses is named", async () => {
  const served = { refused_parameters: { "GET /repos/{owner}/{repo}/pulls": { sort: ["created"] } } };
  const judged = async (fields) =>
    verdicts(await itemsOf({ [CI]: workflowOf(script(`github.rest.pulls.list({ ${fields} })`)) }, { served }));
  expect(await judged("a: { sort: 1 }, sort: 'created'")).toEqual([]);
  expect(await judged("owner, sort: 'popularity'")).toEqual([expect.stringMatching(/^api: pulls.list sends sort/)]);
});

test("Dependabot's file is answered with the manual's workflow for Renovate", async () => {
  const items = await itemsOf({ ".github/dependabot.yml": "version: 2\n" });
  const [{ example, places }] = items;
  expect(places).toEqual([".github/dependabot.yml:1"]);
  expect(parseWorkflow(example).errors).toEqual([]);
  expect(readFileSync(join(PROJECT, "docs/bots.md"), "utf8")).toContain(`\`\`\`yaml\n${example}\`\`\``);
  expect(describeReport({ workflows: [], items })).toContain("\n            - run: npx --yes renovate@44\n");
});

test("all that the table of actions says is called is served", async () => {
  const steps = [...KNOWN_ACTIONS.keys()].filter((name) => !/[/-]$/.test(name)).map((name) => ({ uses: `${name}@v1` }));
  const items = await itemsOf({ [CI]: workflowOf(steps, { permissions: "write-all" }) });
  expect(verdicts(items).filter((verdict) => /^(api|unknown|error)/.test(verdict))).toEqual([]);
});

/** Whether the rule lets in a job that reads everything, and writes these. */
function admitsJob(rule, writes) {
  const granted = Object.fromEntries(PERMISSION_NAMES.map((name) => [name, writes.includes(name) ? "write" : "read"]));
  // A job may edit what it wrote itself.
  return allows(
    { ...rule, who: rule.who.replace("author-alone", "author") },
    { standing: "job", scopes: scopesFor(granted) },
    false,
  );
}

function disagrees(rule, wanted) {
  if (wanted === "never") return admitsJob(rule, PERMISSION_NAMES);
  const others = PERMISSION_NAMES.filter((name) => !wanted.includes(name));
  return !admitsJob(rule, wanted) || (wanted.length > 0 && admitsJob(rule, others));
}

test("the permissions that the report asks for are those that the access rules hold the server to", () => {
  const endpoints = readRules("github").filter((rule) => admitted(rule).length > 0 || rule.who === "anyone");
  const mutations = readRules("graphql").filter(({ method }) => method === "MUTATION");
  expect(Math.min(endpoints.length, mutations.length)).toBeGreaterThan(40);
  expect(
    endpoints
      .filter((rule) => disagrees(rule, wantedByEndpoint(rule.route.replace("/api/v3", ""))))
      .map(({ route }) => route),
  ).toEqual([]);
  expect(mutations.filter((rule) => disagrees(rule, wantedByMutation(rule.path))).map(({ route }) => route)).toEqual(
    [],
  );
});

test.each(
  [
    ["a 2>&1 > out | b <<< \"$(c 'd )')\" && e", ["a", "c|d )", "b", "e"]],
    ["case $1 in\n go) a ;;\nesac", ["case|{…}|in", "a", "esac"]],
    ["A=b; c ${A}/${{ d || 'e f' }} \\\n g", ["c|b/X|g"]],
    ['a "unclosed $(', ["a|unclosed {…}"]],
    ["$(".repeat(5000), undefined],
  ].map(([text, words]) => [text.slice(0, 40), text, words]),
)("the commands of %j", (_name, text, expected) => {
  const found = commandsIn(text, {}, () => "X").map(({ words }) => words.join("|"));
  if (expected) expect(found).toEqual(expected);
  else expect(found.length).toBeGreaterThan(0);
});

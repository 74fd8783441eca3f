// Input that is past a limit, or as costly as the limits allow. Each case prepares, and returns the one step that is
// measured, which resolves to what its sender is told. costly-input.slow.test.ts checks the words, and
// bench/limits.ts the cost.
import { gzipSync } from "node:zlib";
import { KIB, MIB } from "../../src/common/sizes.ts";
import { FLUSH, packet } from "../../src/git/packets.ts";
import { job, workflow } from "../support/scene.ts";
import { sh } from "../support/shell.ts";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const bearer = (token) => ({ authorization: `Bearer ${token}` });

function request(address, body, headers) {
  return async () => (await fetch(address, { method: "POST", body, headers })).text();
}

/** What git prints for a push of these files, and the state and reason of the run's jobs. */
function pushing(text, files = {}) {
  return async ({ repository }) => {
    await repository.commit({ ".github/workflows/ci.yml": text, ...files });
    return async () => {
      const { stderr } = await repository.tryPush("HEAD:main");
      const [run] = await repository.runs();
      const { jobs = [] } = run ? await repository.run(run.number) : {};
      const { workflows } = await repository.get("/api/repos/workflows");
      return JSON.stringify([stderr, jobs.map(({ reason }) => reason).slice(-3), workflows[0]?.turned_away]);
    };
  };
}

function posting(path, fields) {
  return ({ repository: { instance, owner, name, caller } }) => {
    return request(instance.url + path, JSON.stringify({ owner, repo: name, ...fields() }), bearer(caller.token));
  };
}

/** As nobody, with the body as it is. */
function sending(path, body, headers) {
  return async ({ repository }) => {
    await repository.post("/api/repos/update", { private: false });
    return request(repository.instance.url + path.replace("REPOSITORY", repository.path), body(), headers);
  };
}

function reporting(format, report) {
  const origin = { suite: "unit", sha: "abcdef0", branch: "main", key: "1" };
  return posting("/api/repos/tests/ingest", () => ({ ...origin, format, report: report() }));
}

function fromJob(route, message) {
  return async ({ repository, runner }) => {
    const { number } = await repository.start(workflow({ only: job() }));
    const { credential } = await runner.claim();
    const headers = { ...bearer(credential), "reviewos-protocol": "1" };
    const send = request(`${runner.url}/api/runner/${route}`, JSON.stringify(message()), headers);
    return async () => (await send()) + (await repository.run(number)).jobs[0].reason;
  };
}

function showing(files, page, message) {
  return async ({ repository }) => {
    await repository.post("/api/repos/update", { private: false });
    const sha = await repository.push(files(), { message });
    return async () => (await fetch(repository.instance.url + repository.path + page.replace("SHA", sha))).text();
  };
}

/** A commit that adds ten folders of ten of ten and so on: a few hundred bytes that name a billion files. */
async function endlessCommit({ repository }, leaf) {
  const git = (input, ...args) => sh(["git", ...args], { cwd: repository.tree, input });
  await repository.post("/api/repos/update", { private: false });
  let entry =
    leaf === "file"
      ? `100644 blob ${await git("x", "hash-object", "-w", "--stdin")}`
      : `040000 tree ${await git("", "mktree")}`;
  for (let depth = 0; depth < 9; depth++) {
    entry = `040000 tree ${await git(times(10, (index) => `${entry}\t${index}\n`).join(""), "mktree")}`;
  }
  const tree = await git(`${await git("", "ls-tree", "HEAD")}\n${entry}\tendless\n`, "mktree");
  return git("", "commit-tree", "-p", "HEAD", "-m", "Add folders", tree);
}

/** The case, once main has that commit. With no workflow, the push leaves the server knowing nothing of its size. */
function onEndlessMain(leaf, prepare) {
  return async (scene) => {
    const sha = await endlessCommit(scene, leaf);
    await scene.repository.tryPush(`${sha}:refs/heads/main`);
    return prepare(scene);
  };
}

function opening(page) {
  return ({ repository: { instance, path } }) => {
    return async () => (await fetch(instance.url + path + page)).text();
  };
}

/**
 * The request is made beforehand, because git's client takes longer to pack such a commit than the server does to
 * answer.
 */
function pushingMessage(bytes) {
  return async ({ repository }) => {
    const { instance, path, tree: cwd, caller } = repository;
    const before = await repository.push({ ".github/workflows/ci.yml": workflow({ only: job() }) });
    const input = `Long\n\n${"x".repeat(bytes)}`;
    const after = await sh(["git", "commit-tree", "-p", "HEAD", "HEAD^{tree}"], { cwd, input });
    const hash = await sh(["git", "pack-objects", "--quiet", ".git/long"], { cwd, input: `${after}\n` });
    const command = packet(`${before} ${after} refs/heads/main\0 report-status side-band-64k`);
    const body = Buffer.concat([command, FLUSH, await Bun.file(`${cwd}/.git/long-${hash}.pack`).bytes()]);
    return request(`${instance.url}${path}/git-receive-pack`, body, bearer(caller.token));
  };
}

const withMatrix = (matrix, keys) => workflow({ test: job({ strategy: { matrix }, ...keys }) });
const axes = (count, values) => Object.fromEntries(times(count, (index) => [`axis${values.length}-${index}`, values]));
const tenfold = (depth) => (depth ? `format('${"{0}".repeat(10)}', ${tenfold(depth - 1)})` : "github.ref");
const aliases = times(12, (level) => `a${level + 1}: &a${level + 1} [${times(9, () => `*a${level}`)}]`);
const workflowFiles = (count, text) =>
  Object.fromEntries(times(count, (index) => [`.github/workflows/${index}.yml`, text]));
const FORM = { "content-type": "application/x-www-form-urlencoded" };

/** Each is a name, what the sender has to be told, and the case. */
export const CASES = [
  ["a workflow's size", "larger than 512 KiB", pushing(`# ${"x".repeat(20 * MIB)}`)],
  ["a workflow's aliases", "over 100,000 values", pushing(["a0: &a0 x", ...aliases].join("\n"))],
  ["a workflow's values", "over 60,000 keys, values and marks", pushing(`on: [${"1,".repeat(250_000)}]`)],
  ["a workflow's nesting", "50 levels deep", pushing(`on: ${"[".repeat(29_000)}${"]".repeat(29_000)}`)],
  ["a workflow of unknown keys", "unknown key", pushing(times(19_000, (index) => `permiss${index}: 1`).join("\n"))],
  ["a workflow of errors", "ci.yml:1:", pushing("]".repeat(59_000))],
  ["a commit's workflows", "limit of 1,000 files", pushing("", workflowFiles(5000, workflow({ test: job() })))],
  ["their size together", "limit of 8 MiB", pushing("", workflowFiles(100, `on: [${"1,".repeat(250_000)}]`))],
  ["a matrix's product", "the limit is 256", pushing(withMatrix(axes(60, [1, 2, 3])))],
  ["a matrix of many axes", "the limit is 256", pushing(withMatrix({ ...axes(16, [1, 2]), ...axes(3000, [1]) }))],
  [
    "a matrix of long values",
    "the limit is 256",
    pushing(withMatrix({ ...axes(16, [1, 2]), a: ["x".repeat(MIB / 4)] })),
  ],
  ["an expression's result", "limit of 10 MiB", pushing(workflow({ test: job({ name: `\${{ ${tenfold(12)} }}` }) }))],
  [
    "many expressions just within that",
    /limit/,
    pushing(
      workflow(
        Object.fromEntries(
          times(15, (index) => [
            `test${index}`,
            job({ strategy: { matrix: axes(8, [1, 2]) }, name: `\${{ ${tenfold(5)} }}` }),
          ]),
        ),
      ),
    ),
  ],
  [
    "a pattern's length",
    "1024 characters",
    pushing(workflow({ test: job() }, { on: { push: { paths: "*a".repeat(600) } } })),
  ],
  [
    "many slow patterns against many files",
    /limit/,
    pushing(
      workflow({ test: job() }, { on: { push: { paths: times(400, (index) => `${"**a?".repeat(250)}b${index}*`) } } }),
      Object.fromEntries(times(1000, (index) => [`${"a".repeat(200)}${index}`, ""])),
    ),
  ],
  ["a request's body", "limit of 2 MiB", posting("/api/repos/issues", () => ({ body: "x".repeat(50 * MIB) }))],
  ["a request's nesting", /JSON|required/, sending("/api/repos/issues", () => "[".repeat(MIB) + "]".repeat(MIB))],
  [
    "a list of wrong items",
    "annotations.0.level: is required",
    posting("/api/repos/annotations", () => ({ sha: "main", annotations: times(450_000, () => ({})) })),
  ],
  ["a form's list", /limit/, sending("/sign-in", () => `_form=sign-in${"&a[]=".repeat(400_000)}`, FORM)],
  [
    "a form's table",
    /limit/,
    sending("/sign-in", () => `_form=sign-in${times(200_000, (index) => `&a.${index}`).join("")}`, FORM),
  ],
  [
    "a fetch that inflates",
    /limit/,
    sending("REPOSITORY/git-upload-pack", () => gzipSync(`0032want ${"0".repeat(40)}\n`.repeat(10_000_000)), {
      "content-encoding": "gzip",
    }),
  ],
  [
    "a job's outputs",
    "limit of 1 MiB",
    fromJob("report", () => ({ outcome: "succeeded", outputs: [["a", "x".repeat(15 * MIB)]] })),
  ],
  [
    "a runner's message of wrong items",
    /limit|required/,
    fromJob("logs", () => ({ chunk: 0, blocks: times(5_000_000, () => ({})) })),
  ],
  ["a report's size", "limit of 16 MiB", reporting("junit", () => "x".repeat(17 * MIB))],
  [
    "a report's tests",
    "200,000 tests",
    reporting("junit", () => `<testsuite>${times(600_000, (index) => `<testcase name='${index}'/>`).join("")}`),
  ],
  [
    "a report of one test, repeated",
    /200,000 tests/,
    reporting("junit", () => `<testsuite>${"<testcase/>".repeat(1_400_000)}`),
  ],
  [
    "a report's attributes",
    /limit|inconclusive/,
    reporting("junit", () => `<testsuite><testcase ${times(1_400_000, (index) => `a${index}=''`).join(" ")}/>`),
  ],
  ["a JSON report of empty objects", /limit|200,000/, reporting("json", () => `[${"{},".repeat(5_000_000)}{}]`)],
  ["a diff's lines", "10,000 lines", showing(() => ({ "big.txt": "line\n".repeat(MIB) }), "/commit/SHA")],
  [
    "a diff's files",
    "3,000",
    showing(() => Object.fromEntries(times(3100, (index) => [`f${index}`, ""])), "/commit/SHA"),
  ],
  [
    "a diff of long lines",
    "512 KiB",
    showing(
      () => Object.fromEntries(times(50, (index) => [`f${index}`, `${index}${"<".repeat(index ? 500 * KIB : MIB)}`])),
      "/commit/SHA",
    ),
  ],
  ["a README of brackets", "<main", showing(() => ({ "README.md": "[a](<*_".repeat(140_000) }), "")],
  [
    "a README of references",
    "<main",
    showing(() => ({ "README.md": `[a]: /${"x".repeat(100 * KIB)}\n\n${"[a] ".repeat(200_000)}` }), ""),
  ],
  [
    "a README's table",
    "<main",
    showing(() => ({ "README.md": `${"a|".repeat(100)}\n${"-|".repeat(100)}\n${"a\n".repeat(500_000)}` }), ""),
  ],
  [
    "code that is slow to colour",
    "<main",
    showing(() => ({ "a.cs": `${"a ".repeat(490)}\n`.repeat(200) }), "/blob/main/a.cs"),
  ],
  [
    "other code that is slow to colour",
    "<main",
    showing(() => ({ "a.cpp": `${"a<".repeat(490)}\n`.repeat(200) }), "/blob/main/a.cpp"),
  ],
  ["a commit's size", "limit is 10 MB", pushingMessage(60 * MIB)],
  ["a commit just within that", "Started run", pushingMessage(9 * MIB)],
  ...["file", "empty folder"].flatMap((leaf) => [
    [
      `a push of a billion ${leaf}s`,
      "Started run",
      async (scene) => {
        await scene.repository.push({ ".github/workflows/ci.yml": workflow({ only: job() }) });
        const sha = await endlessCommit(scene, leaf);
        return async () => (await scene.repository.tryPush(`${sha}:refs/heads/main`)).stderr;
      },
    ],
    [
      `a pull request of a billion ${leaf}s`,
      "limit of about 200,000 changed files",
      async (scene) => {
        await scene.repository.tryPush(`${await endlessCommit(scene, leaf)}:refs/heads/endless`);
        return posting("/api/repos/pulls", () => ({ title: "Endless", head: "endless" }))(scene);
      },
    ],
    [`a diff of a billion ${leaf}s`, "3,000", onEndlessMain(leaf, opening("/commit/main"))],
    [`an archive of a billion ${leaf}s`, "limit of 1,000,000 files", onEndlessMain(leaf, opening("/archive/main.zip"))],
  ]),
  [
    "a file committed beside a billion others",
    "limit of 1,000,000 files",
    onEndlessMain(
      "file",
      posting("/api/repos/contents", () => ({ path: "new.txt", content: "", message: "Add a file" })),
    ),
  ],
  [
    "a pull request into a billion files",
    "limit of about 200,000 changed files",
    onEndlessMain("file", async (scene) => {
      await scene.repository.push({ "new.txt": "" }, { ref: "refs/heads/topic" });
      return posting("/api/repos/pulls", () => ({ title: "Small", head: "topic" }))(scene);
    }),
  ],
  [
    "a report about a billion empty folders",
    '"verdict":"passed"',
    onEndlessMain(
      "empty folder",
      reporting("json", () => [{ name: "adds", result: "passed" }]),
    ),
  ],
];

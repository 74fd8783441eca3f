import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { describeSystem } from "../../runner/steps/image.ts";
import { javascriptAction, under } from "../support/actions.ts";
import { Instance } from "../support/instance.ts";
import { lacks } from "../support/shell.ts";

let instance;
beforeAll(async () => {
  instance = await Instance.start();
  instance.startRunner();
});
afterAll(() => instance.stop());

async function finish(steps, files, env = {}) {
  const jobs = { only: { "runs-on": "ubuntu-latest", env, steps } };
  return (await instance.repository()).finish(JSON.stringify({ on: "push", jobs }), files);
}

test.each([
  ["ubuntu|24.04|||", { ImageOS: "ubuntu24", ImageVersion: "24.04" }],
  ["ubuntu|24.10|||", { ImageOS: "ubuntu2410", ImageVersion: "24.10" }],
  ["alpine|3.20.1|||", { ImageOS: "alpine320", ImageVersion: "3.20.1" }],
  ["macos|15|15.1||", { ImageOS: "macos15", ImageVersion: "15.1" }],
  ["debian||||", { ImageOS: "debian" }],
  ["a warning\nubuntu|24.04||own|7", { ImageOS: "own", ImageVersion: "7" }],
  ["||||", {}],
])("the system %j", (answer, variables) => {
  expect(describeSystem(answer)).toEqual(variables);
});

test.skipIf(process.platform !== "linux")(
  "a step is told the machine's own system, unless it says otherwise",
  async () => {
    const [, id] = /^ID="?([\w-]+)/m.exec(readFileSync("/etc/os-release", "utf8"));
    const run = 'test "$AGENT_TOOLSDIRECTORY" = "$RUNNER_TOOL_CACHE" && echo "system=$ImageOS"';
    const { logs } = await finish([{ run }, { run, env: { ImageOS: "chosen" } }]);
    expect(logs.match(/(?<=^system=)[a-z-]+/gm)).toEqual([id, "chosen"]);
  },
);

/** Looks in the tool cache as the real ones do. */
function setUpAction(tool, output) {
  const main = `
    const fs = require("fs");
    const folder = process.env.AGENT_TOOLSDIRECTORY + "/${tool}/";
    const isWanted = (version) => version.startsWith(process.env.INPUT_VERSION);
    const entry = folder + fs.readdirSync(folder).find(isWanted) + "/" + process.arch;
    fs.statSync(entry + ".complete");
    if ("${tool}" === "Python") require("child_process").execSync("lsb_release -i -r -s");
    fs.appendFileSync(process.env.GITHUB_PATH, entry + "/bin\\n");
    fs.appendFileSync(process.env.GITHUB_OUTPUT, "${output}=" + entry + "/bin/python\\n");`;
  return under("action", javascriptAction({ main }, { inputs: { version: {} }, outputs: { [output]: {} } }));
}

const asking = (version) => ({ uses: "./action", with: { version } });
const NO_BUILDS = { ImageOS: "debian12" };

test.skipIf(lacks("python3"))("where Python has no builds, the machine's own is offered, with pip", async () => {
  const run = `
    python -m pip --version | grep -F "$RUNNER_TEMP"
    pip --version | grep -F "$RUNNER_TEMP"
    python -c 'import sys; print("isolated", sys.prefix != sys.base_prefix)'`;
  const { state, logs } = await finish(
    [asking("3."), asking("3."), { run }],
    setUpAction("Python", "python-path"),
    NO_BUILDS,
  );
  expect(logs).toContain("isolated True");
  expect(state).toBe("succeeded");
});

test.skipIf(lacks("ruby"))(
  "where Ruby has no builds, the machine's own is offered, and gems can be installed",
  async () => {
    const run = `
    command -v ruby bundle | grep -cF "$RUNNER_TEMP" | sed s/^/linked=/
    gem build hello.gemspec && gem install --local hello-1.gem && hello`;
    const gem = {
      "hello.gemspec":
        'Gem::Specification.new("hello", "1") { |s| s.summary = s.author = "x"; s.executables = ["hello"] }',
      "bin/hello": 'puts "answer=#{6 * 7}"',
    };
    const { logs } = await finish([asking(""), { run }], { ...setUpAction("Ruby", "ruby-prefix"), ...gem }, NO_BUILDS);
    expect(logs).toContain("linked=2");
    expect(logs).toContain("answer=42");
  },
);

test.each([
  ["Python", "python-path", "debian12", /Error: There are no builds of Python .* debian12.*tools add python/],
  ["Ruby", "ruby-prefix", "debian12", /Error: There are no builds of Ruby .* debian12.*tools add ruby/],
  ["Python", "python-path", "ubuntu24", /^(?!.*tools add)/s],
  ["Go", "go-version", "debian12", /^(?!.*tools add)/s],
])("a %s that cannot be had, with the output %s on %s", async (tool, output, ImageOS, explanation) => {
  const { state, logs } = await finish([asking("1.")], setUpAction(tool, output), { ImageOS });
  expect(state).toBe("failed");
  expect(logs).toMatch(explanation);
});

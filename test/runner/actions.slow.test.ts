import { afterAll, expect, test } from "bun:test";
import { compositeAction, javascriptAction, publishAction, under } from "../support/actions.ts";
import { job, sharedInstance, workflow } from "../support/scene.ts";
import { scratchFolder } from "../support/shell.ts";

const origin = await scratchFolder();
afterAll(() => origin[Symbol.asyncDispose]());
const settings = { actions_host: "actions.example", actions_origin: { "actions.example": `file://${origin.path}` } };
const shared = sharedInstance(settings, (instance) => instance.startRunner());

async function run(steps, files) {
  return (await shared.instance.repository()).finish(workflow({ use: job({ steps }) }), files);
}

const said = ({ logs }) => logs.match(/^said .*/gm)?.map((line) => line.slice(5));
const says = (what) => `console.log("said", ${what})`;

test("a remote action's pre runs before every step, and its post after, with its state", async () => {
  const save = 'require("fs").appendFileSync(process.env.GITHUB_STATE, "kept=7\\n")';
  const stages = {
    pre: says('"pre"'),
    main: `${save}; ${says("process.env.INPUT_WHO")}`,
    post: says("process.env.STATE_kept"),
  };
  await publishAction(
    origin.path,
    "tools/stages",
    javascriptAction(stages, { inputs: { who: { default: "nobody" } } }),
  );
  const result = await run([{ run: "echo said first" }, { uses: "tools/stages@v1" }, { run: "echo said last; false" }]);
  expect(said(result)).toEqual(["pre", "first", "nobody", "last", "7"]);
});

test.each([
  ["a JavaScript action", "./tool", 1],
  ["a composite action, and of the action in it,", "./wrapper", 2],
])("the post step of %s does not repeat the heading and inputs", async (_kind, uses, cleanups) => {
  const inputs = { who: { default: "nobody" } };
  const { logs } = await run([{ uses }], {
    ...under("tool", javascriptAction({ main: says('"main"'), post: says('"post"') }, { inputs })),
    ...under("wrapper", compositeAction([{ uses: "./tool" }])),
  });
  expect(logs.split(`Run ${uses}`)).toHaveLength(2);
  expect(logs.match(/who: nobody/g)).toHaveLength(1);
  expect(logs).toContain(`${"Post job cleanup.\n".repeat(cleanups)}said post`);
});

test("an action is found by tag, branch or commit, and in a folder of its repository", async () => {
  const sha = await publishAction(
    origin.path,
    "tools/nested",
    under("inner", javascriptAction({ main: says('"hello"') })),
  );
  const result = await run(["v1", "main", sha].map((ref) => ({ uses: `tools/nested/inner@${ref}` })));
  expect(said(result)).toEqual(["hello", "hello", "hello"]);
  expect(result.logs).toContain(`tools/nested/inner@v1 is commit ${sha}`);
});

test.each([
  ["tools/absent@v1", "tools/absent"],
  ["./absent", "no action.yml"],
  ["./../../../../..", "outside"],
])("%s fails the job with the reason", async (uses, mention) => {
  const result = await run([{ uses }]);
  expect([result.state, result.job("use").reason]).toEqual(["failed", expect.stringContaining(mention)]);
});

test("$/ is the repository that holds the file which says it", async () => {
  const sibling = (text) => under("sibling", compositeAction([{ run: `echo said ${text}`, shell: "bash" }]));
  await publishAction(origin.path, "tools/outer", {
    ...compositeAction([{ uses: "$/sibling" }]),
    ...sibling("theirs"),
  });
  expect(said(await run([{ uses: "tools/outer@v1" }, { uses: "$/sibling" }], sibling("ours")))).toEqual([
    "theirs",
    "ours",
  ]);
});

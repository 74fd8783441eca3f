import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";
import { writeFiles } from "../support/shell.ts";
import { Person } from "./terminal.ts";

const shared = sharedInstance({ release_asset_bytes: 1000 });

async function atTerminal(files) {
  const { instance } = shared;
  const project = await Project.create(instance, files);
  const env = {
    REVIEWOS_URL: instance.url,
    REVIEWOS_TOKEN: project.caller.token,
    REVIEWOS_REPOSITORY: project.path.slice(1),
  };
  const person = new Person(instance.root, project.tree);
  return { project, run: (line, input) => person.runs(line, { env, input }) };
}

test("an issue is opened from a form, triaged, found and closed from the command line", async () => {
  const form =
    "name: Bug\ndescription: Broken\nlabels: bug\nbody: [{ type: input, id: os, attributes: { label: System } }]";
  const { run } = await atTerminal({ ".github/ISSUE_TEMPLATE/bug.yml": form });
  await run("milestone create 2.0 --due 2030-01-31");
  expect(await run("issue create --title Crash --template bug --answer os=Linux")).toContain("/issues/1");
  await run("label edit bug --name defect");
  await run("issue edit #1 --add-label ui --add-assignee @me --milestone 2.0");
  await run("issue comment 1 --body-file -", "With an empty \x1b]0;x\x07cart\r\n");
  expect(await run("issue list --search cart --assignee @me")).toMatch(/#1 +open +Crash +defect, ui/);
  await run(["issue", "close", "1", "--reason", "not planned"]);
  await run("issue lock 1 --reason spam");
  expect(JSON.parse(await run("issue search linux is:locked --json")).issues).toMatchObject([
    { state_reason: "not_planned" },
  ]);
  const shown = await run("issue view 1 --comments");
  expect(shown).toMatch(/Milestone: 2.0.*### System.*empty \]0;xcart.*locked the conversation as spam/s);
  expect(await run("milestone list")).toMatch(/2.0 +open +1 of 1 closed +due 2030-01-31/);
});

test("a release is made with its files or not at all, and they come back", async () => {
  const { project, run } = await atTerminal();
  await writeFiles(project.tree, {
    "app.txt": "one",
    "next/app.txt": "two",
    "sums.md": "",
    "huge.bin": "x".repeat(2000),
  });
  await expect(run("release create v1 app.txt huge.bin")).rejects.toThrow("No release was made.");
  expect([(await project.get("/api/repos/releases")).releases, await project.tip("refs/tags/v1")]).toEqual([
    [],
    undefined,
  ]);

  expect(JSON.parse(await run("release create v1 app.txt sums.md --json")).release).toMatchObject({
    draft: false,
    latest: true,
  });
  await expect(run("release upload v1 next/app.txt")).rejects.toThrow("Pass --clobber");
  await run("release upload v1 next/app.txt --clobber");
  await run("release download --pattern *.txt --dir out");
  const folder = join(project.tree, "out");
  expect([readdirSync(folder), await Bun.file(join(folder, "app.txt")).text()]).toEqual([["app.txt"], "two"]);

  await run("release create v2 --draft --notes Soon");
  await run("release edit v2 --no-draft --prerelease");
  await run("release delete v1");
  expect((await run("release list")).trim()).toMatch(/^v2 +pre-release +[\d-]+$/);
});

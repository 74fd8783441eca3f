// The commands that an operator runs on a server's or a runner's own machine.
import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { javascriptAction, publishAction } from "../support/actions.ts";
import { reviewos } from "../support/served.ts";
import { scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { Person } from "./terminal.ts";

test("admin commands give their results as JSON", async () => {
  await using root = await scratchFolder();
  const operator = new Person(root.path);
  expect(await operator.reads("admin create-user ada --admin")).toEqual({ user: "ada", admin: true });
  expect(await operator.reads("admin create-token ada --scope contents:write")).toEqual({
    user: "ada",
    token: expect.stringMatching(/^rvo_/),
    scopes: { contents: "write" },
  });
  expect((await operator.reads("admin sign-in-link ada")).url).toContain("/sign-in/");
  expect((await operator.reads("admin create-runner linux-1")).token).toStartWith("rvr_");
  const { bytes, missing } = await operator.reads("admin backup today.tar");
  expect([bytes, missing]).toEqual([Bun.file(join(root.path, "today.tar")).size, []]);
  expect((await operator.reads("admin restore today.tar --data copy")).folder).toBe("copy");
});

test("on a terminal a new password is asked for, and not shown", async () => {
  await using root = await scratchFolder();
  const operator = new Person(root.path);
  await operator.runs("admin create-user ada");
  const screen = await operator.sees("admin set-password ada", { typed: "correct horse battery" });
  expect([screen.includes("Set the password of ada"), screen.includes("horse")]).toEqual([true, false]);
});

test("a tool and an action are added, exported and imported, each with JSON to say so", async () => {
  await using root = await scratchFolder();
  const operator = new Person(root.path);
  const sha = await publishAction(join(root.path, "origin"), "tools/greet", javascriptAction({ main: "" }));
  await writeFiles(root.path, { "unpacked/bin/greet": "#!/bin/sh\n" });
  const tool = { name: "greet", version: "1.2.3", arch: process.arch };
  const { path, ...added } = await operator.reads("tools add greet v1.2.3 unpacked --tool-cache tools");
  expect(added).toEqual(tool);
  const again = await operator.tries(`tools add greet 1.2.3 ${path} --tool-cache tools`);
  expect([again.status, existsSync(join(root.path, path, "bin/greet"))]).toEqual([2, true]);

  const host = `--actions-host actions.example --actions-origin actions.example=file://${root.path}/origin`;
  const wanted = "--action tools/greet@v1 --tool greet@1.2.3 --tool-cache tools";
  const exported = await operator.reads(`actions export ${host} ${wanted} --out actions.tar`);
  expect(exported).toMatchObject({ actions: [{ uses: "actions.example/tools/greet@v1", sha }], tools: [tool] });
  expect(await operator.reads("actions import actions.tar")).toMatchObject({
    sha256: exported.sha256,
    repositories: [{ host: "actions.example", repository: "tools/greet", refs: expect.arrayContaining(["v1"]) }],
    tools: [tool],
  });
});

test("an admin command that is run in a working tree by mistake says what it made, and git ignores that", async () => {
  await using tree = await scratchFolder();
  await sh(["git", "init", "--quiet"], { cwd: tree.path });
  const create = async (name) => (await reviewos(["admin", "create-user", name], { cwd: tree.path })).stderr;
  expect(await create("first")).toContain("Made a new data folder");
  expect(await create("second")).toBe("");
  expect(await sh(["git", "status", "--porcelain"], { cwd: tree.path })).toBe("");
});

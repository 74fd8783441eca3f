import { afterAll, beforeAll, expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";
import { sh } from "../support/shell.ts";

let instance;
let list;

beforeAll(async () => {
  instance = await Instance.start();
  const repository = await instance.repository();
  await repository.git("checkout", "--quiet", "--orphan", "dated");
  for (const [index, author] of [
    "a.b[bot] <one@example.com>",
    "axb <two@example.com>",
    "axb c <3@example.com>",
  ].entries()) {
    const command = ["git", "commit", "--allow-empty", `--author=${author}`, `--message=${index + 1}`];
    await sh(["env", `GIT_COMMITTER_DATE=2020-01-0${index + 1}T00:00:00Z`, ...command], { cwd: repository.tree });
  }
  await repository.git("push", "--quiet", repository.remote, "dated");
  list = (filter) => instance.admin.get(`/api/v3/repos${repository.path}/commits`, { sha: "dated", ...filter });
});
afterAll(() => instance.stop());

test.each([
  [{ since: "2020-01-02T00:00:00Z" }, ["3", "2"]],
  [{ since: "2020-01-02T00:00:01Z" }, ["3"]],
  [{ since: "1960-01-01" }, ["3", "2", "1"]],
  [{ until: "2020-01-02T00:00:00Z" }, ["2", "1"]],
  [{ until: "2999-01-01" }, ["3", "2", "1"]],
  [{ author: "a.b[bot]" }, ["1"]],
  [{ author: "axb" }, ["2"]],
  [{ author: "a.b" }, []],
  [{ author: "two@example.com" }, ["2"]],
  [{ author: "example.com" }, []],
  [{ until: "2020-01-02T00:00:00Z", per_page: 1, page: 2 }, ["1"]],
])("the commits of %j are %j", async (filter, messages) => {
  expect((await list(filter)).map(({ commit }) => commit.message)).toEqual(messages);
});

test.each([{ since: "last week" }, { author: "a\0b" }])("%j is refused", async (filter) => {
  await expect(list(filter)).rejects.toThrow("422");
});

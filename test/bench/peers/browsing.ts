// The pages of a repository with 80,000 commits and 1,000 tags, read warm by somebody who has not signed in.
import { join } from "node:path";
import { sh } from "../../support/shell.ts";
import { median, timed } from "../measure.ts";
import { longHistory, TAGS } from "../samples/history.ts";
import { OWNER, poll, range, request } from "./server.ts";

const WARM_UPS = 3;
const SAMPLES = 9;
const FILE = "src/7/7.ts";

/** Each page's words, its path from a server's own names for the kinds of page, and a text that it has to have. */
export const PAGES = {
  home: ["the top folder and its README", () => "", "<em>this</em>"],
  folder: ["a folder", ({ tree }) => `/${tree}/main/src/7`, "Change 79988"],
  file: ["a file", ({ blob }) => `/${blob}/main/${FILE}`, "79607"],
  oldFile: ["a long-unchanged file", ({ blob }) => `/${blob}/main/LICENSE`, "Change 0"],
  raw: ["a raw file", ({ raw }) => `/${raw}/main/${FILE}`, "79607"],
  blame: ["a blame", ({ blame }) => `/${blame}/main/${FILE}`, "Change 79608"],
  commits: ["the commits", ({ commits }) => `/${commits}/main`, "Change 79990"],
  history: ["a file's commits", ({ commits }) => `/${commits}/main/${FILE}`, "Change 79208"],
  commit: ["a commit", (_, sha) => `/commit/${sha}`, "Change 80000"],
  compare: ["a comparison", () => "/compare/topic-1...main", "Change 79995"],
  branches: ["the branches", () => "/branches", "topic-1"],
  tags: ["the tags", () => "/tags", `v${TAGS - 1}`],
};

async function generateLongRepository(folder) {
  const cwd = join(folder, "long.git");
  await sh(["git", "init", "--quiet", "--bare", "--initial-branch=main", cwd]);
  await sh(["git", "fast-import", "--quiet"], { cwd, input: longHistory() });
  await sh(["git", "repack", "-adq"], { cwd });
  return cwd;
}

async function pushTo(server, cwd) {
  await server.start();
  await server.createAdmin();
  await server.createRepository("long");
  const remote = `${server.url.replace("//", `//${OWNER}:${server.token}@`)}/${OWNER}/long.git`;
  await sh(["git", "push", "--quiet", remote, "main"], { cwd });
  await sh(["git", "push", "--quiet", "--mirror", remote], { cwd });
  const hasTags = async () => (await request(`${server.url}/${OWNER}/long/tags`).catch(String)).includes(`v${TAGS}`);
  await poll("the tags", 1000, hasTags, 900);
  await server.settled();
  await server.stop();
}

/** Gitea takes minutes over the tags, so the push is made once. Returns the load, which starts the servers afresh. */
export async function prepareBrowsing(servers, folder) {
  const cwd = await generateLongRepository(folder);
  await Promise.all(servers.map((server) => pushTo(server, cwd)));
  return async () => {
    for (const server of servers) await server.start();
    const results = await browse(servers, cwd);
    for (const server of servers) await server.stop();
    return results;
  };
}

/** The servers take turns at each request. */
async function browse(servers, cwd) {
  const sha = await sh(["git", "rev-parse", "main"], { cwd });
  const results = servers.map(() => ({}));
  for (const [name, [, pathOn, expected]] of Object.entries(PAGES)) {
    const urls = servers.map((server) => `${server.url}/${OWNER}/long${pathOn(server.pageKinds, sha)}`);
    for (const [index, url] of urls.entries()) {
      await poll(`${url} to say ${expected}`, 100, async () => (await request(url)).includes(expected), 60);
      await servers[index].settled();
    }
    const times = urls.map(() => []);
    for (const _ of range(WARM_UPS + SAMPLES)) {
      for (const [index, url] of urls.entries()) times[index].push(await timed(() => request(url)));
    }
    for (const [index, result] of results.entries()) result[name] = median(times[index].slice(WARM_UPS));
  }
  return results;
}

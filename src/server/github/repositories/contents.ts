import type { JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { gitDirectory } from "../../../forge/repositories.ts";
import { readBlobs } from "../../../git/trees.ts";
import { githubGitCommit } from "../../../github/commits.ts";
import { githubContent, githubEntry } from "../../../github/contents.ts";
import { githubFullRepository } from "../../../github/repositories.ts";
import { downloadArchive, downloadFile, showContents } from "../../../operations/repositories/contents.ts";
import { commitFile } from "../../../operations/repositories/file-commits.ts";
import { showCommit } from "../../../operations/repositories/history.ts";
import { queryStanding } from "../../../operations/repositories/standing.ts";
import { downloadResponse } from "../../http/responses.ts";
import { accepts, type Endpoint, type Endpoints, type GitHubContext } from "../context.ts";
import { redirectToDownload } from "../downloads.ts";

export const CONTENT_ENDPOINTS: Endpoints = {
  "GET /": async ({ app, repository, call }) =>
    githubFullRepository(app.url, repository, await call(queryStanding, {})),
  "GET /contents": (context) => read(context, ""),
  "GET /contents/{path*}": (context) => read(context, context.params.path),
  "PUT /contents/{path*}": async (context) => {
    const { commit } = await context.forward(commitFile, { ...context.body, path: context.params.path });
    const { entry } = await context.call(showContents, { ref: commit, path: context.params.path });
    const reply = {
      content: githubEntry(context.app.url, context.repository, entry, commit),
      commit: await committed(context, commit),
    };
    return Response.json(reply, { status: context.body.sha ? 200 : 201 });
  },
  "DELETE /contents/{path*}": async (context) => {
    const { commit } = await context.forward(commitFile, {
      ...context.query,
      ...context.body,
      path: context.params.path,
      content: null,
    });
    return { content: null, commit: await committed(context, commit) };
  },
  // actions/checkout asks, unless it is given a commit.
  "GET /hash-algorithm": async () => ({ hash_algorithm: "sha1" }),

  "GET /readme": async (context) => {
    const { entries } = await context.call(showContents, { ref: context.query.ref });
    const readme = entries.find(({ type, name }) => type === "file" && /^readme(\.|$)/i.test(name));
    return read(context, readme?.path ?? refuse("not_found", `${context.repository.fullName} has no README.`));
  },
  "GET /tarball": archive("tar.gz"),
  "GET /tarball/{ref*}": archive("tar.gz"),
  "GET /zipball": archive("zip"),
  "GET /zipball/{ref*}": archive("zip"),
};

function archive(format: "tar.gz" | "zip"): Endpoint {
  return async (context) => {
    const { call, params, repository } = context;
    await call(showCommit, { ref: params.ref ?? repository.defaultBranch });
    return redirectToDownload(context, () => call(downloadArchive, { ref: params.ref, format }));
  };
}

async function read(context: GitHubContext, given = ""): ReturnType<Endpoint> {
  const { app, repository } = context;
  const place = { ref: context.query.ref, path: given.replace(/^\.?\/|^\.$|\/$/g, "") };
  const { ref, entry, entries, form } = await context.call(showContents, place);
  if (entry.type === "dir") return entries.map((each) => githubEntry(app.url, repository, each, ref));
  if (accepts(context, /[.+]raw\b/)) return downloadResponse(await context.call(downloadFile, place));

  // As on GitHub, what is over 1 MiB has to be asked for raw.
  const isIncluded = form === "text" || form === "binary";
  const [bytes] = await readBlobs(gitDirectory(app, repository), isIncluded ? [entry] : []);
  return githubContent(app.url, repository, entry, ref, bytes);
}

async function committed({ app, repository, call }: GitHubContext, sha: string): Promise<JsonObject> {
  return githubGitCommit(app.url, repository, (await call(showCommit, { ref: sha })).commit);
}

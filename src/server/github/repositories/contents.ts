import { encodePath } from "../../../../views/repositories/links.ts";
import type { JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { gitDirectory } from "../../../forge/repositories.ts";
import { readBlobs } from "../../../git/trees.ts";
import { apiUrl, githubRepository } from "../../../github/repositories.ts";
import { downloadArchive, downloadFile, type Entry, showContents } from "../../../operations/repositories/contents.ts";
import { commitFile } from "../../../operations/repositories/file-commits.ts";
import { showCommit } from "../../../operations/repositories/history.ts";
import { downloadResponse } from "../../http/responses.ts";
import { accepts, type Endpoint, type Endpoints, type GitHubContext } from "../context.ts";
import { gitCommitPayload } from "./commits.ts";

export const CONTENT_ENDPOINTS: Endpoints = {
  "GET /": async ({ app, repository }) => githubRepository(app.url, repository),
  "GET /contents": (context) => read(context, ""),
  "GET /contents/{path*}": (context) => read(context, context.path.path),
  "PUT /contents/{path*}": async (context) => {
    const { commit } = await context.forward(commitFile, { ...context.body, path: context.path.path });
    const { entry } = await context.call(showContents, { ref: commit, path: context.path.path });
    const reply = { content: entryPayload(context, entry, commit), commit: await committed(context, commit) };
    return Response.json(reply, { status: context.body.sha ? 200 : 201 });
  },
  "DELETE /contents/{path*}": async (context) => {
    const { commit } = await context.forward(commitFile, {
      ...context.query,
      ...context.body,
      path: context.path.path,
      content: null,
    });
    return { content: null, commit: await committed(context, commit) };
  },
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

function archive(format: string): Endpoint {
  return async ({ forward, path }) => downloadResponse(await forward(downloadArchive, { ref: path.ref, format }));
}

async function read(context: GitHubContext, given = ""): ReturnType<Endpoint> {
  const place = { ref: context.query.ref, path: given.replace(/^\.?\/|^\.$|\/$/g, "") };
  const { ref, entry, entries, form } = await context.call(showContents, place);
  if (entry.type === "dir") return entries.map((each) => entryPayload(context, each, ref));
  if (accepts(context, /[.+]raw\b/)) return downloadResponse(await context.call(downloadFile, place));

  // As on GitHub, what is over 1 MiB has to be asked for raw.
  const isIncluded = form === "text" || form === "binary";
  const [bytes] = await readBlobs(gitDirectory(context.app, context.repository), isIncluded ? [entry] : []);
  const content = bytes?.toString("base64") ?? "";
  return { ...entryPayload(context, entry, ref), encoding: bytes ? "base64" : "none", content };
}

function entryPayload({ app, repository }: GitHubContext, entry: Entry, ref: string): JsonObject {
  const page = (view: string): string =>
    `${app.url}/${repository.fullName}/${view}/${encodePath(`${ref}/${entry.path}`)}`;
  return {
    ...entry,
    url: apiUrl(app.url, repository, `contents/${encodePath(entry.path)}?${new URLSearchParams({ ref })}`),
    html_url: page(entry.type === "dir" ? "tree" : "blob"),
    download_url: entry.type === "file" ? page("raw") : null,
  };
}

async function committed(context: GitHubContext, sha: string): Promise<JsonObject> {
  return gitCommitPayload(context, (await context.call(showCommit, { ref: sha })).commit);
}

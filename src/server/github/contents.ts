import { encodePath } from "../../../views/browse/links.ts";
import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { apiUrl } from "../../forge/github/issues.ts";
import { repositoryPayload } from "../../forge/payloads.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { readBlobs } from "../../git/trees.ts";
import { downloadArchive, downloadFile, type Entry, showContents } from "../../operations/hosting/contents.ts";
import { commitFile } from "../../operations/hosting/file-commits.ts";
import { showCommit } from "../../operations/hosting/history.ts";
import { downloadResponse } from "../http/responses.ts";
import { gitCommitPayload } from "./commits.ts";
import { type Ask, accepts, type Endpoint, type Endpoints } from "./endpoint.ts";

export const CONTENT_ENDPOINTS: Endpoints = {
  "GET /": async ({ app, repository }) => repositoryPayload(app.url, repository),
  "GET /contents": (ask) => read(ask, ""),
  "GET /contents/{path*}": (ask) => read(ask, ask.path.path),
  "PUT /contents/{path*}": async (ask) => {
    const { commit } = await ask.call(commitFile, { ...ask.body, path: ask.path.path });
    const { entry } = await ask.call(showContents, { ref: commit, path: ask.path.path });
    const reply = { content: entryPayload(ask, entry, commit), commit: await committed(ask, commit) };
    return Response.json(reply, { status: ask.body.sha ? 200 : 201 });
  },
  "DELETE /contents/{path*}": async (ask) => {
    const { commit } = await ask.call(commitFile, { ...ask.query, ...ask.body, path: ask.path.path, content: null });
    return { content: null, commit: await committed(ask, commit) };
  },
  "GET /readme": async (ask) => {
    const { entries } = await ask.call(showContents, { ref: ask.query.ref });
    const readme = entries.find(({ type, name }) => type === "file" && /^readme(\.|$)/i.test(name));
    return read(ask, readme?.path ?? refuse("not_found", `${ask.repository.fullName} has no README.`));
  },
  "GET /tarball": archive("tar.gz"),
  "GET /tarball/{ref*}": archive("tar.gz"),
  "GET /zipball": archive("zip"),
  "GET /zipball/{ref*}": archive("zip"),
};

function archive(format: string): Endpoint {
  return async ({ call, path }) => downloadResponse(await call(downloadArchive, { ref: path.ref, format }));
}

async function read(ask: Ask, given = ""): ReturnType<Endpoint> {
  const place = { ref: ask.query.ref, path: given.replace(/^\.?\/|^\.$|\/$/g, "") };
  const { ref, entry, entries, form } = await ask.call(showContents, place);
  if (entry.type === "dir") return entries.map((each) => entryPayload(ask, each, ref));
  if (accepts(ask, /[.+]raw\b/)) return downloadResponse(await ask.call(downloadFile, place));

  // As on GitHub, what is over 1 MiB has to be asked for raw.
  const isIncluded = form === "text" || form === "binary";
  const [bytes] = await readBlobs(gitDirectory(ask.app, ask.repository), isIncluded ? [entry] : []);
  const content = bytes?.toString("base64") ?? "";
  return { ...entryPayload(ask, entry, ref), encoding: bytes ? "base64" : "none", content };
}

function entryPayload({ app, repository }: Ask, entry: Entry, ref: string): JsonObject {
  const page = (view: string): string =>
    `${app.url}/${repository.fullName}/${view}/${encodePath(`${ref}/${entry.path}`)}`;
  return {
    ...entry,
    url: apiUrl(app, repository, `contents/${encodePath(entry.path)}?${new URLSearchParams({ ref })}`),
    html_url: page(entry.type === "dir" ? "tree" : "blob"),
    download_url: entry.type === "file" ? page("raw") : null,
  };
}

async function committed(ask: Ask, sha: string): Promise<JsonObject> {
  return gitCommitPayload(ask, (await ask.call(showCommit, { ref: sha })).commit);
}

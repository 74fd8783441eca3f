// Sends LFS objects to another host, as `git lfs push` would.

import * as v from "valibot";
import { chunksOf } from "../../common/chunks.ts";
import { refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import type { LfsPointer } from "../../git/lfs-pointers.ts";
import { fetchOutside, type OutboundRequest } from "../../outbound/http.ts";
import type { App } from "../../store/app.ts";
import { asBody } from "../../store/content.ts";
import { lfsObjectSize, openLfsObject } from "../lfs.ts";
import type { Repository } from "../repositories.ts";

const BATCH = 100;
const LFS_JSON = "application/vnd.git-lfs+json";

const Action = v.optional(v.object({ href: v.string(), header: v.optional(v.record(v.string(), v.string()), {}) }));
const BatchReply = v.object({
  objects: v.array(
    v.object({
      oid: v.string(),
      error: v.optional(v.object({ message: v.string() })),
      actions: v.nullish(v.object({ upload: Action, verify: Action }), {}),
    }),
  ),
});

export type Destination = { url: string; authorization?: string; signal: AbortSignal };

export async function sendLargeFiles(
  app: App,
  repository: Repository,
  pointers: LfsPointer[],
  to: Destination,
): Promise<void> {
  const request = async (url: string, options: OutboundRequest): Promise<Response> => {
    // An address on another host, such as a bucket's, gets only the headers that came with it.
    const isOwn = to.authorization && URL.parse(url)?.origin === new URL(to.url).origin;
    const headers = new Headers(isOwn ? { authorization: to.authorization as string } : {});
    for (const [name, value] of Object.entries(options.headers ?? {})) headers.set(name, value);
    const response = await fetchOutside(url, app.settings.outbound_allow, {
      ...options,
      headers: headers.toJSON(),
      signal: to.signal,
    });
    return response.ok
      ? response
      : refuse("conflict", `${new URL(url).host} answered ${response.status} about an LFS object.`);
  };
  const post = (url: string, message: object, header = {}): Promise<Response> => {
    const headers = { accept: LFS_JSON, "content-type": LFS_JSON, ...header };
    return request(url, { method: "POST", headers, body: JSON.stringify(message) });
  };

  const held = pointers.filter(({ oid, size }) => lfsObjectSize(app.db, repository, oid) === size);
  const endpoint = `${to.url.replace(/(\.git)?\/?$/, ".git")}/info/lfs/objects/batch`;
  for (const objects of chunksOf(held, BATCH)) {
    const response = await post(endpoint, { operation: "upload", transfers: ["basic"], objects });
    const reply = validate(BatchReply, await response.json());
    for (const object of objects) {
      const { error, actions: { upload, verify } = {} } = reply.objects.find(({ oid }) => oid === object.oid) ?? {};
      if (error) refuse("conflict", `The LFS object ${object.oid} was refused: ${error.message}`);
      if (!upload) continue;
      const headers = {
        "content-type": "application/octet-stream",
        "content-length": String(object.size),
        ...upload.header,
      };
      await request(upload.href, { method: "PUT", headers, body: asBody(openLfsObject(app, repository, object.oid)) });
      if (verify) await post(verify.href, object, verify.header);
    }
  }
}

import type { AnyElysia } from "elysia";
import { drawAvatar } from "../../../views/accounts/avatar-image.ts";
import { ASSETS } from "../../../views/assets.ts";
import { workflowJsonSchema } from "../../workflow/schema/json-schema.ts";
import { compressed } from "../http/compression.ts";
import { door } from "../http/context.ts";
import { errorResponse } from "../http/responses.ts";
import { KEY_DOCUMENTS } from "./key-documents.ts";

const KEPT_FOR_EVER = { "cache-control": "public, max-age=31536000, immutable" };

/** What is the same for everybody, whatever token comes with the request. */
export function publicDocuments(): AnyElysia {
  const documents = door()
    .onError(({ error, request }) => errorResponse(error, request))
    .get("/healthz", () => new Response("ok\n"))
    .get("/api/openapi.json", async ({ app }) => Response.json((await import("./openapi.ts")).describeApi(app.url)))
    .get("/api/workflow.schema.json", () => Response.json(workflowJsonSchema()));
  for (const [path, write] of Object.entries(KEY_DOCUMENTS)) {
    documents.get(path, ({ app }) => Response.json(write(app), { headers: { "cache-control": "no-cache" } }));
  }
  for (const { path, type, text } of Object.values(ASSETS)) {
    const headers = { "content-type": type, ...KEPT_FOR_EVER };
    documents.get(path, async ({ request }) => compressed(request, new Response(await text(), { headers })));
  }
  // Any name has one, so this tells nobody which accounts there are.
  documents.get("/assets/avatars/:file", ({ params: { file = "" } }) => {
    const headers = { "content-type": "image/png", ...KEPT_FOR_EVER };
    return new Response(drawAvatar(file.replace(/\.png$/, "")), { headers });
  });
  return documents;
}

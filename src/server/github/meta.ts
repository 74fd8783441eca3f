// The server itself: its version, its limit on requests, and its Markdown.
import * as v from "valibot";
import { createPainter } from "../../../views/diff/syntax.ts";
import { refuse } from "../../common/refusal.ts";
import { KIB } from "../../common/sizes.ts";
import { MINUTE, SECOND } from "../../common/time.ts";
import { validate } from "../../common/validate.ts";
import { ENTERPRISE_VERSION } from "../../github/meta.ts";
import { arrivalOf } from "../http/context.ts";
import type { TopLevelEndpoints } from "./context.ts";

// GitHub's limit.
const LARGEST_MARKDOWN_BYTES = 400 * KIB;
// Rendering holds the server's one thread, and here the text is the caller's own choice.
const RENDERING_TIME = { signedIn: 2 * SECOND, anonymous: SECOND / 10 };

const Markdown = v.object({
  text: v.pipe(v.string(), v.maxBytes(LARGEST_MARKDOWN_BYTES)),
  mode: v.optional(v.picklist(["markdown", "gfm"]), "markdown"),
  context: v.optional(v.pipe(v.string(), v.regex(/^([\w-]+\/[\w.-]+)?$/, "must be owner/name"))),
});

export const META_ENDPOINTS: TopLevelEndpoints = {
  "GET /meta": async () => ({ verifiable_password_authentication: false, installed_version: ENTERPRISE_VERSION }),

  "GET /rate_limit": async ({ app, request }) => {
    const limit = app.settings.requests_per_minute;
    // GitHub Enterprise Server's own words, which actions/stale looks for.
    if (limit === 0) refuse("not_found", "Rate limiting is not enabled.");
    const used = Math.min(arrivalOf(request).requestsSent(), limit);
    const reset = ((Math.floor(app.now() / MINUTE) + 1) * MINUTE) / SECOND;
    const rate = { limit, used, remaining: limit - used, reset };
    return { resources: { core: rate, search: rate, graphql: rate }, rate };
  },

  "POST /markdown": async ({ app, actor, body }) => {
    const { text, mode, context } = validate(Markdown, body);
    const { renderMarkdown } = await import("../../../views/markdown/render.ts");
    const html = renderMarkdown(text, {
      keepsBreaks: mode === "gfm",
      hasAnchors: mode === "markdown",
      repositoryPath: mode === "gfm" && context ? `${app.url}/${context}` : undefined,
      mayLoad: () => true,
      paint: createPainter(),
      milliseconds: RENDERING_TIME[actor.kind === "anonymous" ? "anonymous" : "signedIn"],
    });
    if (html === undefined) refuse("too_large", "text: would take too long to lay out.");
    const headers = {
      "content-type": "text/html;charset=utf-8",
      "content-security-policy": "sandbox; default-src 'none'",
    };
    return new Response(html, { headers });
  },
};

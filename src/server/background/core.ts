// The API, the pages' assets and the outbox.
import { ASSETS } from "../../../views/assets.ts";
import { SECOND } from "../../common/time.ts";
import { API_ROUTES } from "../api/routes.ts";
import type { Route } from "../http/route.ts";
import type { BackgroundWork } from "./background-work.ts";

const ASSET_ROUTES = Object.values(ASSETS).map(({ path, type, text }): Route => {
  const headers = { "content-type": type, "cache-control": "public, max-age=31536000, immutable" };
  return { method: "GET", path, handle: () => new Response(text, { headers }) };
});

export const CORE: BackgroundWork = {
  routes: [...API_ROUTES, ...ASSET_ROUTES],
  sweeps: [{ name: "the outbox", every: SECOND, run: (app) => app.outbox.deliverDue() }],
};

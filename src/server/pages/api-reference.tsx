import { ApiReferencePage } from "../../../views/api/reference.tsx";
import { type Page, page } from "./page.ts";

export const API_REFERENCE_PAGE: Page = page({
  path: "/api/docs",
  async render({ app, query }) {
    const { DESCRIBED } = await import("../api/openapi.ts");
    return <ApiReferencePage url={app.url} entries={DESCRIBED} q={query.q?.trim() ?? ""} />;
  },
});

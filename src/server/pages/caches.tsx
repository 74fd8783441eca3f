import { CachesPage } from "../../../views/caches/caches.tsx";
import * as caches from "../../operations/caches/caches.ts";
import { submits } from "./forms.ts";
import { type Page, repositoryPage } from "./page.ts";

export const CACHE_PAGES: Page[] = [
  repositoryPage({
    path: "/settings/caches",
    ability: "workflow:control",
    render: async ({ header, query, call }) => (
      <CachesPage header={header} query={query} {...(await call(caches.listCaches, query))} />
    ),
    forms: { delete: submits(caches.deleteCaches) },
  }),
];

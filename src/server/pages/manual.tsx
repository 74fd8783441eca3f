// The manual, for a site that can reach no other copy of it.
import { MANUAL } from "../../../views/components/blocks.tsx";
import { refuse } from "../../common/refusal.ts";
import { downloadResponse, redirect } from "../http/responses.ts";
import { findManualFile, searchManual, titleOf } from "./manual-files.ts";
import { type Page, page } from "./page.ts";

const INDEX = "README.md";

export const MANUAL_PAGES: Page[] = [MANUAL, `${MANUAL}/*`].map((path) =>
  page({
    path,
    async render({ query, rest }) {
      const { ManualPage, ManualSearchPage } = await import("../../../views/manual/manual.tsx");
      const q = query.q?.trim();
      if (q) return <ManualSearchPage q={q} sections={await searchManual(q)} />;
      const name = rest || INDEX;
      if (findManualFile(`${name}.md`)) return redirect(`${MANUAL}/${name}.md`);
      const file = findManualFile(name) ?? refuse("not_found", "The manual has no such page.");
      if (name.endsWith(".png")) return downloadResponse({ type: file.type, body: file.stream() });
      const text = await file.text();
      if (!name.endsWith(".md")) return downloadResponse({ type: "text/plain; charset=utf-8", body: text });
      return <ManualPage title={titleOf(text)} text={text} />;
    },
  }),
);

// What the script asks for while a name is being typed.
import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { REPOSITORY_SUGGESTIONS, suggestInRepository, suggestUsers } from "../../forge/suggestions.ts";
import { scriptData } from "../http/responses.ts";
import { type Page, page, repositoryPage } from "./page.ts";

export const SUGGESTION_PAGES: Page[] = [
  page({
    path: "/settings/suggestions",
    render: ({ app, actor, query: { q = "" } }) => {
      if (actor.kind !== "user") refuse("unauthenticated", "Sign in.");
      return scriptData(suggestUsers(app.db, actor.user, q));
    },
  }),

  repositoryPage({
    path: "/suggestions/:kind",
    ability: "repository:read",
    render: ({ app, actor, repository, params: { kind }, query: { q = "" } }) => {
      if (!v.is(v.picklist(REPOSITORY_SUGGESTIONS), kind)) refuse("not_found", "There is no page at this address.");
      return scriptData(suggestInRepository(app.db, actor, repository, kind, q));
    },
  }),
];

// Giving what was imported to the accounts of those who wrote it.

import * as v from "valibot";
import { matchAuthors, unmatchedAuthors } from "../../imports/github/store/authors.ts";
import { Name, Nothing } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { importContextOf } from "./context.ts";

export const listImportedAuthors = repositoryOperation({
  route: "GET /api/repos/import/authors",
  summary: "List the imported authors who have no account here",
  ability: "repository:settings",
  input: Nothing,
  output: v.object({ unmatched: v.array(v.string()) }),
  read: ({ app, repository }) => ({ unmatched: unmatchedAuthors(app.db, repository.id) }),
});

export const matchImportedAuthor = repositoryOperation({
  route: "POST /api/repos/import/authors",
  summary:
    "Give what an imported author wrote to a user here, by default the caller. Only an administrator can name anybody but themselves",
  ability: "repository:settings",
  audit: "import.author_matched",
  input: v.object({ author: Name, user: v.optional(Name) }),
  output: v.object({ matched: v.boolean() }),
  commit: (context, { author, user }) => {
    const importing = importContextOf(context, { [author]: user ?? context.sender.name });
    importing.rememberAuthors();
    matchAuthors(importing, [author.toLowerCase()]);
    return { matched: importing.receipt.changed.author !== undefined };
  },
});

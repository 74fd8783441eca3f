// `reviewos import authors`: who wrote what was imported, for those who had no account at the time.
import { Pairs } from "../../common/fields.ts";
import { validate } from "../../common/validate.ts";
import type { listImportedAuthors, matchImportedAuthor } from "../../operations/imports/all.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { Action } from "../client/commands.ts";
import { harmless } from "../terminal.ts";

const AUTHORS = "/api/repos/import/authors";

export const matchAuthors: Action = async (server, _options, ...pairs) => {
  const lines: string[] = [];
  for (const [author, user] of Object.entries(validate(Pairs, pairs))) {
    const { matched } = await server.post<OutputOf<typeof matchImportedAuthor>>(AUTHORS, { author, user });
    const unchanged = `Nothing by ${author} was waiting for an account. What later imports bring will be ${user}'s.`;
    lines.push(matched ? `What ${author} wrote is now ${user}'s.` : unchanged);
  }
  const data = await server.get<OutputOf<typeof listImportedAuthors>>(AUTHORS);
  lines.push(
    data.unmatched.length > 0 ? `Without an account: ${data.unmatched.join(", ")}` : "Every author has an account.",
  );
  return { data, text: harmless(lines.join("\n")) };
};

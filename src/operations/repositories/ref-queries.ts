// Branches and tags by name, with what GitHub's API says of each.
import * as v from "valibot";
import { protectedAmong } from "../../forge/protection.ts";
import { pageOfRefs } from "../../forge/refs.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { splitRefAndPath } from "../../forge/revisions.ts";
import { tagOf } from "../../git/refs.ts";
import { typesOfObjects } from "../../git/write-objects.ts";
import { PAGE_FIELDS } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";

/** `type` is that of the object: "tag" for an annotated tag. */
export type DescribedRef = { ref: string; sha: string; type: string; isProtected: boolean };

export const queryRefs = repositoryQuery({
  ability: "repository:read",
  input: v.object({
    prefix: v.optional(v.string()),
    ref: v.optional(v.string()),
    page: PAGE_FIELDS.page,
    limit: PAGE_FIELDS.limit,
  }),
  read: async ({ app, repository }, input) => {
    const { rows, total } = pageOfRefs(app.db, { ...input, repositoryId: repository.id }, input);
    const protectedRefs = protectedAmong(
      app.db,
      repository.id,
      rows.map(({ ref }) => ref),
    );
    const tagged = rows.filter(({ ref }) => tagOf(ref)).map(({ sha }) => sha);
    const types = await typesOfObjects(gitDirectory(app, repository), tagged);
    const described = rows.map(({ ref, sha }): DescribedRef => {
      return { ref, sha, type: types.get(sha) ?? "commit", isProtected: protectedRefs.includes(ref) };
    });
    return { rows: described, total };
  },
});

/** Parts an address such as `feature/login/src/main.ts` into its ref and its path. */
export const queryRefAndPath = repositoryQuery({
  ability: "repository:read",
  input: v.object({ text: v.string() }),
  read: ({ app, repository }, { text }) => splitRefAndPath(app.db, repository, text),
});

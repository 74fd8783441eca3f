// Branches and tags by name, with what GitHub's API says of each.
import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import { protectedAmong } from "../../forge/protection.ts";
import { pageOfRefs, REFS, type RefPointer } from "../../forge/refs.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { splitRefAndPath } from "../../forge/revisions.ts";
import { tagOf } from "../../git/refs.ts";
import { typesOfObjects } from "../../git/write-objects.ts";
import type { Db } from "../../store/database.ts";
import { selectAll, slicePage } from "../../store/query.ts";
import { omittable, PAGE_FIELDS } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";

/** `type` is that of the object: "tag" for an annotated tag. */
export type DescribedRef = { ref: string; sha: string; type: string; isProtected: boolean };

/** Rules are patterns, which SQL cannot match. */
function byProtection(db: Db, filter: { repositoryId: number; prefix?: string; protected?: boolean }): RefPointer[] {
  const all: RefPointer[] = selectAll(db, REFS, filter, { direction: "asc" });
  const guarded = new Set(
    protectedAmong(
      db,
      filter.repositoryId,
      all.map(({ ref }) => ref),
    ),
  );
  return all.filter(({ ref }) => guarded.has(ref) === filter.protected);
}

export const queryRefs = repositoryQuery({
  ability: "repository:read",
  input: v.object({
    prefix: v.optional(v.string()),
    ref: v.optional(v.string()),
    protected: omittable(YesOrNo),
    page: PAGE_FIELDS.page,
    limit: PAGE_FIELDS.limit,
  }),
  read: async ({ app, repository }, input) => {
    const filter = { ...input, repositoryId: repository.id };
    const { rows, total } =
      input.protected === undefined
        ? pageOfRefs(app.db, filter, input)
        : slicePage(byProtection(app.db, filter), input);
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

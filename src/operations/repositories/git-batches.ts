// Refs and git's objects as records, for GraphQL.
import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { count } from "../../common/words.ts";
import { findObjects } from "../../forge/expressions.ts";
import { knownShas, REFS, type RefPointer } from "../../forge/refs.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { countCommits, listCommits, readCommit, readCommits } from "../../git/commits.ts";
import { listChanges } from "../../git/diff.ts";
import { describeObjects } from "../../git/objects.ts";
import { BRANCHES, isSha, listTips, MOST_SKIPPED, TAGS } from "../../git/refs.ts";
import { gitExcerpt } from "../../git/spawn.ts";
import { findEntry, isTreePath, listFolder, MOST_FOLDER_ENTRIES, readBlobs } from "../../git/trees.ts";
import { offsetOf, type Page, pageFrom, selectAll, selectPage, slicePage } from "../../store/query.ts";
import { batchQuery, keyedBy } from "../batch-query.ts";
import { Direction, Moment, Name, PAGE_FIELDS, Sha } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";

export const LARGEST_TEXT_BYTES = MIB;
const LARGEST_BATCH_BYTES = 32 * MIB;

/** By a full name, or a short one. A branch wins. */
export const batchRefs = batchQuery("repository:read", ({ app, repository }, names: string[]) => {
  const candidates = (name: string): string[] => [name, `refs/${name}`, BRANCHES + name, TAGS + name];
  const shas = knownShas(app.db, repository, names.flatMap(candidates));
  const find = (name: string): RefPointer | undefined => {
    const ref = candidates(name).find((each) => shas.has(each));
    return ref ? { ref, sha: shas.get(ref) as string } : undefined;
  };
  return new Map(names.map((name) => [name, find(name)]));
});

export const queryRefPage = repositoryQuery({
  ability: "repository:read",
  input: v.object({
    prefix: v.string(),
    holding: v.optional(v.string()),
    sort: v.picklist(["name", "date"]),
    direction: Direction,
    ...PAGE_FIELDS,
  }),
  read: async ({ app, repository }, { prefix, holding, sort, ...request }): Promise<Page<RefPointer>> => {
    const filter = { repositoryId: repository.id, prefix, holding };
    if (sort === "name" || request.page) return selectPage(app.db, REFS, filter, { ...request, sort: REFS.key });
    // Only git knows the dates. As on GitHub, they order tags alone.
    const all: RefPointer[] = selectAll(app.db, REFS, filter, { direction: "asc" });
    const tags = await listTips(gitDirectory(app, repository), TAGS, 0, MOST_SKIPPED);
    const ages = new Map(tags.map(({ name }, age) => [TAGS + name, age]));
    const oldestFirst = all.toSorted((a, b) => (ages.get(b.ref) ?? 0) - (ages.get(a.ref) ?? 0));
    const ordered = request.direction === "desc" ? oldestFirst.reverse() : oldestFirst;
    return slicePage(ordered, request);
  },
});

export const batchObjects = batchQuery("repository:read", ({ app, repository }, expressions: string[]) => {
  return findObjects(app, repository, expressions);
});

export const batchCommits = batchQuery("repository:read", async ({ app, repository }, shas: string[]) => {
  return keyedBy(await readCommits(gitDirectory(app, repository), shas.filter(isSha)), ({ sha }) => sha);
});

/** The bytes of blobs and tags, as far as `LARGEST_TEXT_BYTES`. */
export const batchContents = batchQuery("repository:read", async ({ app, repository }, shas: string[]) => {
  const directory = gitDirectory(app, repository);
  const objects = [...(await describeObjects(directory, shas.filter(isSha))).values()];
  if (objects.reduce((sum, { size }) => sum + Math.min(size, LARGEST_TEXT_BYTES), 0) > LARGEST_BATCH_BYTES) {
    refuse("too_large", `These files are over the limit of ${LARGEST_BATCH_BYTES / MIB} MiB. Ask for fewer at once.`);
  }
  const small = objects.filter(({ size }) => size <= LARGEST_TEXT_BYTES);
  const read = await readBlobs(directory, small);
  const contents = new Map(small.map(({ sha }, index) => [sha, read[index] as Buffer]));
  for (const { sha, type } of objects.filter(({ size }) => size > LARGEST_TEXT_BYTES)) {
    contents.set(sha, (await gitExcerpt(directory, ["cat-file", type, sha], LARGEST_TEXT_BYTES)).bytes);
  }
  return contents;
});

export const queryTreeEntries = repositoryQuery({
  ability: "repository:read",
  input: v.object({ sha: Sha, path: v.string() }),
  read: async ({ app, repository }, folder) => {
    const tree = { ...folder, mode: "040000", type: "tree", size: 0 } as const;
    const { entries, isCut } = await listFolder(gitDirectory(app, repository), tree);
    const limit = count(MOST_FOLDER_ENTRIES, "entry", "entries");
    return isCut ? refuse("too_large", `This folder is over the limit of ${limit}. Use a clone.`) : entries;
  },
});

export const queryTreeEntry = repositoryQuery({
  ability: "repository:read",
  input: v.object({ sha: Sha, path: v.string() }),
  read: ({ app, repository }, { sha, path }) => findEntry(gitDirectory(app, repository), sha, path),
});

export const queryHistory = repositoryQuery({
  ability: "repository:read",
  input: v.object({
    from: Sha,
    path: v.optional(v.pipe(v.string(), v.check(isTreePath, "must be a path inside the repository"))),
    since: v.optional(Moment),
    until: v.optional(Moment),
    author: v.optional(v.pipe(Name, v.regex(/^\P{Cc}*$/u, "must be a mail address"))),
    ...PAGE_FIELDS,
  }),
  read: async ({ app, repository }, input) => {
    const directory = gitDirectory(app, repository);
    const found = await listCommits(directory, { ...input, skip: offsetOf(input), limit: input.limit + 1 });
    const total = input.page && (await countCommits(directory, input));
    if (input.page && total === undefined) refuse("too_large", "This history is too long to count. Use a clone.");
    return pageFrom(found, input, total);
  },
});

/** Against its first parent. `files` is null if they are too many to list. */
export const queryCommitChanges = repositoryQuery({
  ability: "repository:read",
  input: v.object({ sha: Sha }),
  read: async ({ app, repository }, { sha }) => {
    const directory = gitDirectory(app, repository);
    const { files, isCut } = await listChanges(directory, (await readCommit(directory, sha))?.parents[0], sha);
    const sum = (measure: "additions" | "deletions"): number => files.reduce((total, file) => total + file[measure], 0);
    return { files: isCut ? null : files.length, additions: sum("additions"), deletions: sum("deletions") };
  },
});

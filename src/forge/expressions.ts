// What GraphQL calls an expression: a revision such as `main~2` or `v1^{}`, and after a colon a path in it.
import { describeObjects, type GitObject } from "../git/objects.ts";
import { BRANCHES, isSha, TAGS } from "../git/refs.ts";
import type { App } from "../store/app.ts";
import { knownShas } from "./refs.ts";
import { gitDirectory, type Repository } from "./repositories.ts";

// Git's other forms search every commit's message, or name a ref that is not for clients.
const EXPRESSION = /^([^~^:\p{Cc}]{1,1024})((?:[~^]\d{0,4}|\^\{(?:commit|tree|tag)?\}){0,20})(?::(\P{Cc}{0,4096}))?$/u;
const DIRECT = /^([0-9a-f]{4,40}|refs\/pull\/\d+\/(head|merge))$/i;

export type FoundObject = GitObject & { path: string; root?: string };

/** By expression. One that names nothing is left out. */
export async function findObjects(
  app: App,
  repository: Repository,
  expressions: string[],
): Promise<Map<string, FoundObject>> {
  const parsed = expressions.flatMap((expression) => {
    const [, name, steps, written] = EXPRESSION.exec(expression) ?? [];
    const path = written?.replace(/^\.\/|\/$/g, "");
    // Git stops at a path that is relative to a working tree.
    return name && !/^\.\.?\//.test(path ?? "") ? [{ expression, name, steps, path }] : [];
  });
  const refsCalled = (name: string): string[] => {
    if (isSha(name)) return [];
    return name === "HEAD"
      ? [BRANCHES + repository.defaultBranch]
      : [name, `refs/${name}`, BRANCHES + name, TAGS + name];
  };
  const candidates = parsed.flatMap(({ name }) => refsCalled(name));
  const tips = knownShas(app.db, repository, candidates);
  const wanted = parsed.flatMap(({ expression, name, steps, path }) => {
    const [start = DIRECT.exec(name)?.[0]] = refsCalled(name).flatMap((ref) => tips.get(ref) ?? []);
    return start ? [{ expression, path, revision: start + steps + (path === undefined ? "" : `:${path}`) }] : [];
  });
  const revisions = wanted.map(({ revision }) => revision);
  const objects = await describeObjects(gitDirectory(app, repository), revisions);
  const found = new Map<string, FoundObject>();
  for (const { expression, revision, path = "" } of wanted) {
    const object = objects.get(revision);
    if (object) found.set(expression, { ...object, path, root: revision.split(":")[0] });
  }
  return found;
}

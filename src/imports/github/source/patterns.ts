// GitHub's REST API gives protection branch by branch. This finds the rules that such a reading misses, for the report.
import * as v from "valibot";
import { messageOf } from "../../../common/refusal.ts";
import { allOf } from "../../../common/words.ts";
import { siteOf } from "./address.ts";
import { type HostApi, isDenial } from "./api.ts";

const QUERY = `query ($owner: String!, $name: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    branchProtectionRules(first: 100, after: $after) { nodes { pattern } pageInfo { hasNextPage endCursor } }
  }
}`;

const Patterned = v.object({ pattern: v.string() });
const Page = v.object({
  nodes: v.array(v.nullable(Patterned)),
  pageInfo: v.object({ hasNextPage: v.boolean(), endCursor: v.nullish(v.string()) }),
});
/** A token that may not look gets nulls. */
const Reply = v.object({
  data: v.nullish(v.object({ repository: v.nullish(v.object({ branchProtectionRules: v.nullish(Page) })) })),
});

async function classicPatterns(github: HostApi, fullName: string): Promise<string[]> {
  const [owner, name] = fullName.split("/");
  const url = `${github.host.api.replace(/\/v3$/, "")}/graphql`;
  const patterns: string[] = [];
  let after: string | null | undefined;
  do {
    const reply = await github.getAt(url, Reply, { query: QUERY, variables: { owner, name, after } });
    const page = reply.data?.repository?.branchProtectionRules;
    patterns.push(...(page?.nodes ?? []).flatMap((node) => node?.pattern ?? []));
    after = page?.pageInfo.hasNextPage ? page.pageInfo.endCursor : undefined;
  } while (after);
  return patterns;
}

/** Another reviewos server answers as GitHub does, but lists its tag rules only in its own API. */
async function ownTagPatterns(github: HostApi, fullName: string): Promise<string[]> {
  if (!github.host.api.endsWith("/api/v3")) return [];
  const [owner = "", repo = ""] = fullName.split("/");
  const url = `${siteOf(github.host.api)}/api/repos/tag-protection?${new URLSearchParams({ owner, repo })}`;
  // GitHub Enterprise Server has no such address, and may say so in any way.
  const reply = await github
    .getAt(url, v.object({ rules: v.array(v.object({ tag: v.string() })) }))
    .catch(() => undefined);
  return reply?.rules.map(({ tag }) => tag) ?? [];
}

/** `branches` are those that get a rule, and `ofRulesets` the names and patterns that rulesets cover. */
export async function describeRulesLeft(
  github: HostApi,
  fullName: string,
  { branches, ofRulesets }: { branches: string[]; ofRulesets: string[] },
): Promise<string[]> {
  const notes: string[] = [];
  // GraphQL answers nobody without a token.
  const asking = github.host.token ? classicPatterns(github, fullName) : Promise.resolve([]);
  const classic = await asking.catch((error) => {
    if (!isDenial(error))
      notes.push(`Rules for branches that do not exist yet could not be listed: ${messageOf(error)}`);
    return [];
  });
  const patterns = new Set([...classic, ...ofRulesets]).difference(new Set(branches));
  if (patterns.size > 0) {
    notes.push(
      `The protection of ${allOf(patterns)} comes only for the branches that exist now. Add a rule here for each pattern, to protect later ones.`,
    );
  }
  const tags = await ownTagPatterns(github, fullName);
  if (tags.length > 0) notes.push(`The rules for the tags ${allOf(tags)} did not come. Add them here.`);
  return notes;
}

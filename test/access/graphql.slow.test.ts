// Every field and mutation, as the schema lists them, against every kind of caller. fixtures/access/graphql.txt has the rules.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { getNamedType, isObjectType, isRequiredInputField } from "graphql";
import { SCOPES } from "../../src/accounts/scopes.ts";
import { SCHEMA } from "../../src/server/graphql/schema.ts";
import { tokenActor } from "../../src/server/http/credentials.ts";
import { bearing, callersOf, narrowCallersFor } from "./callers.ts";
import { crawl, isPlumbing } from "./graphql-crawl.ts";
import { DRAFT_MARK, furnishForGraphql, inputValues, samplesFor } from "./graphql-world.ts";
import { allows, readRules } from "./rules.ts";
import { OTHER_MARK, OWN_MARK, World } from "./world.ts";

const { READ: READS, MUTATION: MUTATIONS } = Object.groupBy(readRules("graphql"), ({ method }) => method);
const READ_RULES = new Map(
  READS.flatMap((rule) => [rule.path, ...Object.keys(rule.fields)].map((name) => [name, rule])),
);
const TYPES = Object.values(SCHEMA.getTypeMap()).filter((type) => isObjectType(type) && !isPlumbing(type.name));
const FIELDS = TYPES.flatMap((type) => Object.keys(type.getFields()).map((field) => `${type.name}.${field}`));

const ruleOf = (field) => READ_RULES.get(field) ?? READ_RULES.get(field.split(".")[0]);

let world, callers, narrow, spareTip, everything;
beforeAll(async () => {
  world = await World.create();
  ({ spareTip } = await furnishForGraphql(world));
  callers = callersOf(world);
  narrow = new Map(MUTATIONS.map((rule) => [rule, narrowCallersFor(world, rule)]));
  await world.save();
  everything = await crawlAs(named("operator"), []);
});
afterAll(() => world.stop());

const named = (name) => callers.find((caller) => caller.name === name);

function crawlAs({ headers }, ids) {
  const { app } = world.instance;
  return crawl(app, tokenActor(app, new Request(app.url, { headers })), samplesFor(world, ids));
}

async function ask({ headers }, query, variables) {
  const answer = await world.fetch("/api/graphql", {
    method: "POST",
    headers,
    body: JSON.stringify({ query, variables }),
  });
  return { ...JSON.parse(answer.text), ...answer };
}

test("every type and mutation has a rule, and every rule names something", () => {
  expect(TYPES.map(({ name }) => name).filter((name) => !READ_RULES.has(name))).toEqual([]);
  expect([...READ_RULES.keys()].filter((name) => !FIELDS.includes(name) && !SCHEMA.getType(name))).toEqual([]);
  expect(MUTATIONS.map(({ path }) => path).sort()).toEqual(Object.keys(SCHEMA.getMutationType().getFields()).sort());
});

test("the walk reaches every field, but for those of what we lack", () => {
  expect(everything.faults).toEqual([]);
  expect(FIELDS.filter((field) => everything.tried.has(field) === (ruleOf(field).who === "nobody"))).toEqual([]);
});

/** What the caller is told that the rules do not allow. */
function excessesOf(caller, { told }) {
  const seesOther = caller.standing === "operator" || caller.isElsewhere;
  const may = (who, ...scopes) => allows({ who, scopes }, caller);
  const excesses = told.flatMap(({ field, repository, text }) => {
    const rule = ruleOf(field);
    const isGuarded = repository === "guild/vault" || (!repository && rule.who !== "anyone");
    const found = {
      "is told": isGuarded && !allows(rule, caller),
      "reads the repository in": String(text).includes(OWN_MARK) && !may("reader"),
      "reads a draft in": String(text).includes(DRAFT_MARK) && !may("writer", "contents:write"),
      "reads another repository in":
        (repository?.startsWith("rival/") || String(text).includes(OTHER_MARK)) && !seesOther,
    };
    return Object.keys(found).flatMap((fault) => (found[fault] ? `${caller.name} ${fault} ${field}` : []));
  });
  return [...new Set(excesses)];
}

test.each([
  "stranger",
  "member",
  "another repository's job's token",
  "an app's token with no permissions",
  "an app's JWT",
])("from every root and every id, %s is told only what the rules allow", async (name) => {
  const result = await crawlAs(named(name), [...everything.ids.keys()]);
  expect([...result.faults, ...excessesOf(named(name), result)]).toEqual([]);
  expect(result.told.some(({ repository }) => repository === "guild/open")).toBe(true);
});

test.each([
  ["contents", "owner"],
  ["issues", "owner"],
  ["pull_requests", "owner"],
  ["checks", "owner"],
  ["administration", "reader"],
])("a token with only %s:read, of the %s's, reads what that is for and nothing else", async (scope, standing) => {
  const scopes = { [scope]: "read" };
  const caller = bearing(scope, world.tokenFor(standing, { scopes }), { standing, scopes });
  const result = await crawlAs(caller, [...everything.ids.keys()]);
  expect([...result.faults, ...excessesOf(caller, result)]).toEqual([]);
  const own = result.told.filter(({ repository }) => repository === "guild/vault").map(({ field }) => ruleOf(field));
  expect(own.some((rule) => rule.scopes.join() === `${scope}:read`)).toBe(standing === "owner");
});

test("without actions:read, a check does not lead to its run", async () => {
  const scopes = Object.fromEntries(SCOPES.filter((scope) => scope !== "actions").map((scope) => [scope, "read"]));
  const id = everything.ids.keys().find((each) => each.startsWith("CR_") && !/:1\d{12}$/.test(atob(each.slice(3))));
  const query = "query($id: ID!) { node(id: $id) { ... on CheckRun { name checkSuite { workflowRun { event } } } } }";
  const { errors } = await ask(bearing("", world.tokenFor("operator", { scopes })), query, { id });
  expect(errors).toMatchObject([{ type: "FORBIDDEN", path: ["node", "checkSuite", "workflowRun"] }]);
});

test("each id finds its node, and under another repository's id it finds nothing", async () => {
  const query = "query($ids: [ID!]!) { nodes(ids: $ids) { __typename id } }";
  const [own, other] = [world.own.ids.repositoryId, world.other.ids.repositoryId];
  const keyOf = (id) => Buffer.from(id.split(/_(.*)/)[1], "base64url").toString();
  const byType = Map.groupBy(everything.ids.keys(), (id) => everything.ids.get(id));
  const ids = [...byType.values()].map((all) => all.find((id) => keyOf(id).startsWith(`${own}:`)) ?? all[0]);
  const { data } = await ask(named("operator"), query, { ids });
  expect(data.nodes).toEqual(ids.map((id) => ({ __typename: everything.ids.get(id), id })));
  expect([...byType.keys()].sort()).toEqual(
    SCHEMA.getPossibleTypes(SCHEMA.getType("Node"))
      .map(({ name }) => name)
      .sort(),
  );

  // A name, such as a branch's, means something in any repository.
  const numbered = ids.filter((id) => /:\d+$/.test(keyOf(id)));
  const moved = numbered.map(
    (id) => `${id.split("_")[0]}_${Buffer.from(keyOf(id).replace(/^\d+/, other)).toString("base64url")}`,
  );
  expect((await ask(named("operator"), query, { ids: moved })).data.nodes).toEqual(moved.map(() => null));
  expect(moved.length).toBeGreaterThan(10);
});

test("a credential that the API does not take gets no answer", async () => {
  for (const caller of callers.filter(({ isSpent, headers }) => isSpent || !headers?.authorization)) {
    expect([caller.name, (await ask(caller, "{ viewer { login } }")).status]).toEqual([caller.name, 401]);
  }
});

function requestFor(rule, values = inputValues(world, world.own.ids, spareTip)) {
  const [{ type }] = SCHEMA.getMutationType().getFields()[rule.path].args;
  const required = Object.values(getNamedType(type).getFields()).filter(isRequiredInputField);
  const read = (text) =>
    text.startsWith("$") ? values[text.slice(1)] : /^[[{\d]/.test(text) ? JSON.parse(text) : text;
  const given = Object.entries(rule.fields).map(([name, text]) => [name, read(text)]);
  const input = Object.fromEntries([...required.map(({ name }) => [name, values[name]]), ...given]);
  return [`mutation($input: ${type}) { ${rule.path}(input: $input) { clientMutationId } }`, { input }];
}

test("each mutation is refused to those whom its rule leaves out, and works for the least whom it lets in", async () => {
  const faults = [];
  await world.restore();
  for (const rule of MUTATIONS) {
    const all = [...narrow.get(rule), ...callers.filter(({ isSpent, headers }) => !isSpent && headers?.authorization)];
    const { true: allowed, false: denied } = Object.groupBy(all, (caller) => allows(rule, caller));
    const request = requestFor(rule);
    for (const caller of denied) {
      const { text, wrote, errors } = await ask(caller, ...request);
      const isRefused = ["FORBIDDEN", "NOT_FOUND"].includes(errors?.[0].type);
      if (!isRefused || wrote || text.includes(OWN_MARK)) faults.push(`${rule.path}: ${caller.name} gets ${text}`);
    }
    const { errors, text } = await ask(allowed[0], ...request);
    if (errors) faults.push(`${rule.path}: ${allowed[0].name} is kept out with ${text}`);
    await world.restore();
  }
  expect(faults).toEqual([]);
});

// The operator may see both repositories, so only the scoping of each lookup stands in the way.
test("another repository's labels and milestones cannot be used", async () => {
  const foreign = inputValues(world, world.other.ids);
  let tried = 0;
  for (const rule of MUTATIONS) {
    const [query, { input }] = requestFor(rule);
    const fields = getNamedType(SCHEMA.getMutationType().getFields()[rule.path].args[0].type).getFields();
    for (const name of ["labelIds", "milestoneId"].filter((each) => each in fields)) {
      const { errors, wrote } = await ask(named("operator"), query, { input: { ...input, [name]: foreign[name] } });
      expect([rule.path, errors?.[0].type, wrote]).toEqual([rule.path, "NOT_FOUND", false]);
      tried++;
    }
  }
  expect(tried).toBe(8);
});

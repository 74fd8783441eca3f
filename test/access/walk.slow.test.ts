// Every route, against every kind of caller. fixtures/access has the rules.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { ROUTES } from "../support/routes.ts";
import { browsersOf, callersOf, narrowCallersFor } from "./callers.ts";
import { allows, isOpen, RULES } from "./rules.ts";
import { describeAnswer, inputOf, isRefusal, OTHER_MARK, OWN_MARK, World } from "./world.ts";

const DOORS = ["api", "github", "protocols", "pages"];

let world, callers, narrow;
beforeAll(async () => {
  world = await World.create();
  callers = callersOf(world);
  narrow = new Map(RULES.map((rule) => [rule, narrowCallersFor(world, rule)]));
  await world.save();
});
afterAll(() => world.stop());

test("every route has a rule in fixtures/access, and every rule a route", () => {
  // GitHub's rules name their parameters in its way.
  const unnamed = (route) => (route.includes(" /api/v3/") ? route.replace(/\{\w+\}|:\w+|\*$/g, "_") : route);
  const served = ROUTES.filter(({ path }) => !/^\/api\/v3\/?$/.test(path)).map(({ method, path }) => {
    const isPage = RULES.some((rule) => rule.door === "pages" && rule.path === path);
    return unnamed(`${isPage ? "GET" : method} ${path.replace(/^\/assets\/[^:]*$/, "/assets/*")}`);
  });
  const routes = new Set(served);
  const ruled = new Set(RULES.map(({ route }) => unnamed(route)));
  expect([...routes.difference(ruled)]).toEqual([]);
  expect([...ruled.difference(routes)]).toEqual([]);
});

function mayCall(rule, caller) {
  // A runner checks out with the job's credential.
  const isCheckout = caller.standing === "attempt" && /^\/:owner\/:repo\/(git-|info\/)/.test(rule.path);
  return allows(rule, isCheckout ? { standing: "job", scopes: { contents: "read" } } : caller, world.isPublic);
}

function faultsOfDenied(rule, caller, answer) {
  const isResentReport = rule.path === "/api/runner/report" && caller.name === "a finished job's credential";
  return {
    "is let in": !isRefusal(answer) && !isResentReport,
    "changes something": answer.wrote,
    "reads the repository": answer.text.includes(OWN_MARK) && !(world.isPublic && rule.door === "pages"),
  };
}

function faultsOfAllowed(rule, caller, answer, hasOneActed) {
  // The first to act may have used up what the others name.
  const isExcused = (hasOneActed && answer.status === 404) || (caller.isSpent && isOpen(rule, world.isPublic));
  const isInside = world.isPublic || caller.isSpent || allows({ who: "reader", scopes: [] }, caller);
  return {
    "is kept out": isRefusal(answer) && !isExcused,
    "reads the repository": answer.text.includes(OWN_MARK) && !isInside,
  };
}

/** Those who may not go first, and then the same request shows that it was the caller that was refused. */
async function tryCallers(rule, all) {
  const { true: allowed = [], false: denied = [] } = Object.groupBy(all, (caller) => mayCall(rule, caller));
  const faults = [];
  let hasOneActed = false;
  for (const caller of [...denied, ...allowed]) {
    const answer = await world.send(rule, caller);
    const seesOther = caller.standing === "operator" || caller.isElsewhere;
    const found = {
      ...(allowed.includes(caller) ? faultsOfAllowed : faultsOfDenied)(rule, caller, answer, hasOneActed),
      "reads another repository": answer.text.includes(OTHER_MARK) && !seesOther,
      "meets a fault": answer.status === 500,
    };
    hasOneActed ||= answer.wrote;
    for (const fault of Object.keys(found).filter((each) => found[each])) {
      faults.push(`${rule.route}: ${caller.name} ${fault} (${describeAnswer(answer)})`);
    }
  }
  return faults;
}

function everybodyFor(rule) {
  return rule.door === "pages" ? browsersOf(world) : [...narrow.get(rule), ...callers];
}

/** Each field that can hold an id, with one of rival/hidden's in it. */
function foreignIdsFor(rule) {
  const own = world.fieldsFor(rule);
  const foreign = world.fieldsFor(rule, world.other.ids);
  const optional = Object.keys(inputOf(rule)?.properties ?? {}).filter((name) => !(name in own));
  const { sha, run: _, testRun, ...ids } = world.other.ids;
  const named = { ...ids, ...(rule.path === "/api/repos/tests" && { run: testRun }) };
  const changed = Object.keys(own).filter((name) => !Bun.deepEquals(own[name], foreign[name]));
  return [
    ...changed.map((name) => [name, foreign[name]]),
    ...optional.filter((name) => name in named).map((name) => [name, named[name]]),
    ...Object.keys(own).flatMap((name) => (own[name] === "main" && /ref|head|\*/.test(name) ? [[name, sha]] : [])),
  ];
}

describe("in a private repository", () => {
  test.each(DOORS)("through the %s door, each caller can do what the rule says and nothing else", async (door) => {
    expect(await world.walk(door, (rule) => tryCallers(rule, everybodyFor(rule)))).toEqual([]);
  });

  // The operator may see both repositories, so only the scoping of each lookup stands in the way.
  test.each(DOORS)("through the %s door, another repository's ids lead nowhere", async (door) => {
    let tried = 0;
    const faults = await world.walk(door, async (rule) => {
      const caller = everybodyFor(rule).findLast((each) => mayCall(rule, each) && !each.isPinned && !each.scopes);
      const found = [];
      // An attachment's address names no repository, so that it outlives a transfer. A repository's own id is an address.
      const isScoped = caller && !/^\/(assets|api\/v3\/(repositories|search))\//.test(rule.path);
      for (const [name, id] of isScoped ? foreignIdsFor(rule) : []) {
        const answer = await world.send(rule, caller, { ...world.fieldsFor(rule), [name]: id });
        const isTaken = answer.status < 400 && answer.wrote && !(name === "sha" && rule.path.endsWith("/ingest"));
        const isShown = answer.text.includes(OTHER_MARK) && !String(id).includes(OTHER_MARK);
        if (isTaken || isShown || answer.status === 500) found.push(`${rule.route} ${name}: ${describeAnswer(answer)}`);
        tried++;
      }
      return found;
    });
    expect(faults).toEqual([]);
    expect(tried).toBeGreaterThan(2);
  });
});

describe("in a public repository", () => {
  beforeAll(() => world.makePublic());

  test.each(DOORS)("through the %s door, an outsider can do what a reader can and nothing else", async (door) => {
    const isOutsider = ({ standing, scopes }) => !standing || standing === "stranger" || Bun.deepEquals(scopes, {});
    expect(await world.walk(door, (rule) => tryCallers(rule, everybodyFor(rule).filter(isOutsider)))).toEqual([]);
  });
});

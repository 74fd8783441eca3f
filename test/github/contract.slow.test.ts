// Every endpoint of /api/v3 against GitHub's description. The requests are those of the access rules, so none is missed.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { admitted, RULES } from "../access/rules.ts";
import { describeAnswer, World } from "../access/world.ts";
import { restDescription } from "./description.ts";

let world, github;
beforeAll(async () => {
  [world, github] = await Promise.all([World.create(), restDescription()]);
});
afterAll(() => world.stop());

// GitHub serves these too, but does not describe them.
const UNDESCRIBED =
  /^GET (\/repositories\/\{id\}|\/repos\/.*\/(contents|tarball|zipball|git\/refs(\/\{ref\})?|statuses\/\{ref\}))$|^PUT .*\/code-scanning\/analysis/;

const nameOf = ({ route }) => route.replace("/api/v3", "");

/** The greatest of the people whom the rule lets in. */
function callerFor(rule) {
  const ofBot = { app: () => world.bots.app.jwt(), installation: () => world.bots.token }[rule.who];
  if (ofBot) return { headers: { authorization: `Bearer ${ofBot()}` } };
  const name = rule.who === "anyone" ? "operator" : admitted(rule).findLast((each) => each in world.people);
  return name && { headers: { authorization: `Bearer ${world.people[name].token}` } };
}

function walkDescribed(check) {
  return world.walk("github", async (rule) => {
    const [operation, caller] = [github.operation(nameOf(rule)), callerFor(rule)];
    const faults = operation && caller ? await check(rule, operation, caller) : [];
    return faults.map((fault) => `${nameOf(rule)}: ${fault}`);
  });
}

test("GitHub has every endpoint that is served", () => {
  const names = RULES.filter(({ door }) => door === "github").map(nameOf);
  expect(names.filter((name) => !github.operation(name) && !UNDESCRIBED.test(name))).toEqual([]);
});

/** Those that name one thing, which therefore has to be there. */
function linksIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) => {
    const isLink = /^(html_|avatar_)?url$/.test(name) && String(inner).startsWith(`${world.instance.url}/`);
    // The world's webhooks and mirrors point at a place that is not there.
    return isLink && !inner.includes("/no/") ? [inner.slice(world.instance.url.length)] : linksIn(inner);
  });
}

test("each answer has a status and a shape that GitHub describes, and links that lead somewhere", async () => {
  const followed = new Set();
  let answered = 0;
  const faults = await walkDescribed(async (rule, { responses }, caller) => {
    const answer = await world.send(rule, caller);
    const described = github.follow(responses[answer.status]);
    if (answer.status >= 400) return answer.status === 500 ? [describeAnswer(answer)] : [];
    answered++;
    if (!described) return [`answers ${answer.status}, and not ${Object.keys(responses)}`];
    const schema = described.content?.["application/json"]?.schema;
    if (!schema) return [];
    const body = JSON.parse(answer.text);
    const found = github.faultsOf(schema, body);
    for (const link of rule.method === "GET" ? new Set(linksIn(body)).difference(followed) : []) {
      followed.add(link);
      const { status } = await world.fetch(link, link.startsWith("/api/") ? caller : world.browsers.operator);
      if (status >= 400) found.push(`${link} answers ${status}`);
    }
    return found;
  });
  expect(faults).toEqual([]);
  expect(answered).toBeGreaterThan(120);
});

function parametersOf({ parameters = [], requestBody }) {
  // An upload's name and label are any text, so nothing in them is nonsense.
  if (requestBody?.content["application/octet-stream"]) return [];
  const inQuery = parameters.map((each) => github.follow(each)).filter((each) => each.in === "query");
  const body = github.follow(requestBody?.content["application/json"]?.schema) ?? {};
  const inBody = [body, ...(body.oneOf ?? body.anyOf ?? [])].flatMap(({ properties = {} }) => Object.keys(properties));
  return [...new Set([...inQuery.map(({ name }) => name), ...inBody])].filter((name) => !/^(per_)?page$/.test(name));
}

test("a parameter that GitHub documents is acted on or refused, so nonsense in it never passes unnoticed", async () => {
  let tried = 0;
  const faults = await walkDescribed(async (rule, operation, caller) => {
    const isRead = rule.method === "GET";
    const usual = isRead && (await world.send(rule, caller));
    const ignored = [];
    for (const name of parametersOf(operation)) {
      const answer = await world.send(rule, caller, { ...world.fieldsFor(rule), [name]: isRead ? "?!" : [["/"]] });
      const isEmpty = isRead && /^(\[\]$|\{"total_count":0\b)/.test(usual.text);
      if (answer.status === 500) ignored.push(`${name} meets a fault`);
      else if (answer.status < 400 && (!isRead || (answer.text === usual.text && !isEmpty)))
        ignored.push(`ignores ${name}`);
      tried++;
      if (answer.wrote) await world.restore();
    }
    return ignored;
  });
  expect(faults).toEqual([]);
  expect(tried).toBeGreaterThan(200);
});

test("an answer that has not changed is a 304, until it changes", async () => {
  const { headers } = callerFor({ who: "reader" });
  const read = (tag) =>
    world.fetch("/api/v3/repos/guild/vault/issues", { headers: { ...headers, "if-none-match": tag } });
  const tag = (await read("")).headers.get("etag");
  expect((await read(tag)).status).toBe(304);
  await world.repository.post("/api/repos/issues", { title: "Another" });
  expect((await read(tag)).status).toBe(200);
});

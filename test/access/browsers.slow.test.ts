// What a browser can be made to do: run somebody's text, or send a form that its user did not.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { Visitor } from "../support/visitor.ts";
import { browsersOf } from "./callers.ts";
import { describeAnswer, OWN_MARK, World } from "./world.ts";

let world;
beforeAll(async () => {
  world = await World.create();
});
afterAll(() => world.stop());

test("markup in every name, title, message and file stays text on every page", async () => {
  let shown = 0;
  const faults = await world.walk("pages", async (rule) => {
    const { headers, text } = await world.send(rule, world.browsers.operator);
    const policy = headers.get("content-security-policy") ?? "";
    if (!text) return [];
    // A terminal draws with styles of its own. Its page shows nobody's Markdown, and runs no more script than any other.
    const strict = rule.route.endsWith("/shell") ? policy.replace("style-src 'self' 'unsafe-inline'", "") : policy;
    if (!policy.startsWith("default-src 'none'") || /unsafe/.test(strict)) return [`${rule.route} has no policy`];
    if (policy.includes("sandbox")) {
      return headers.get("x-content-type-options") ? [] : [`${rule.route} may be sniffed`];
    }
    shown += Number(text.includes(OWN_MARK));
    return Visitor.parse(text).querySelector(OWN_MARK) ? [`${rule.route} has the element`] : [];
  });
  expect(faults).toEqual([]);
  expect(shown).toBeGreaterThan(35);
});

test.each(["api", "github", "protocols"])("nothing that comes through the %s door is drawn as a page", async (door) => {
  const operator = { headers: { authorization: `Bearer ${world.people.operator.token}` } };
  const faults = await world.walk(door, async (rule) => {
    if (rule.method !== "GET") return [];
    const { headers, text } = await world.send(rule, operator);
    const isInert = /^application\/(json|octet-stream|x-git-)/.test(headers.get("content-type"));
    const isSandboxed = headers.get("content-security-policy")?.includes("sandbox");
    return text.includes(OWN_MARK) && !isInert && !isSandboxed ? [rule.route] : [];
  });
  expect(faults).toEqual([]);
});

/** Filled in, and known by what it sends unseen. */
function readForm(form) {
  const valuesOf = (selector) =>
    [...form.querySelectorAll(selector)].map(({ name, value }) => [name, value || "thing"]);
  const { _csrf, _page, ...unseen } = Object.fromEntries(valuesOf("[type=hidden]"));
  const typed = Object.fromEntries(valuesOf("[name]:not([type=hidden], [type=file])"));
  return { id: JSON.stringify(unseen), action: form.getAttribute("action"), fields: { ...unseen, ...typed } };
}

/** The forms that the page offers this person. Only they are parsed. */
async function formsOn(rule, person) {
  const { status, text } = await world.send(rule, person);
  const [main = ""] = (status === 200 && text.match(/<main\b.*<\/main>/s)) || [];
  const forms = main.match(/<form\b.*?<\/form>/gs);
  return forms ? [...Visitor.parse(forms.join("")).querySelectorAll("form[method=post]")].map(readForm) : [];
}

function post(rule, { action, fields }, { csrf = "", headers }, more = {}) {
  const body = new URLSearchParams({ ...fields, _csrf: csrf });
  return world.fetch(action ?? world.addressOf(rule), { method: "POST", headers: { ...headers, ...more }, body });
}

test("no form is taken without its token, or from another site", async () => {
  const { operator, stranger } = world.browsers;
  let tried = 0;
  const faults = await world.walk("pages", async (rule) => {
    const found = [];
    for (const form of await formsOn(rule, operator)) {
      const answers = [
        await post(rule, form, { ...operator, csrf: "" }),
        await post(rule, form, { ...operator, csrf: stranger.csrf }),
        await post(rule, form, operator, { "sec-fetch-site": "same-site" }),
        await post(rule, form, operator, { origin: "null" }),
      ];
      if (answers.some(({ status, wrote }) => status !== 403 || wrote)) found.push(`${rule.route} ${form.id}`);
      tried++;
    }
    return found;
  });
  expect(faults).toEqual([]);
  expect(tried).toBeGreaterThan(100);
});

/** Leaving an organisation, and marking as read all one's notifications before some number. */
function isOwnAffair({ _form, user, older }, person) {
  return (_form === "remove" && user === "member" && person.name === "member") || (_form === "read" && older);
}

test("a form that a person's page does not offer them does nothing for them", async () => {
  let tried = 0;
  const faults = await world.walk("pages", async (rule) => {
    const found = [];
    const all = await formsOn(rule, world.browsers.operator);
    for (const person of all.length > 0 ? browsersOf(world) : []) {
      const offered = (await formsOn(rule, person)).map(({ id }) => id);
      for (const form of all.filter(({ id, fields }) => !offered.includes(id) && !isOwnAffair(fields, person))) {
        const answer = await post(rule, form, person);
        if (answer.wrote || answer.status === 500) {
          found.push(`${rule.route} ${form.id} by ${person.name}: ${describeAnswer(answer)}`);
        }
        await world.restore();
        tried++;
      }
    }
    return found;
  });
  expect(faults).toEqual([]);
  expect(tried).toBeGreaterThan(400);
});

// What holds for every form. The forms are found on the pages, so a new one is held to the same.
import { afterAll, afterEach, beforeAll, describe, expect, test } from "bun:test";
import { createSignInLink } from "../../src/accounts/sessions.ts";
import { PAGES } from "../../src/server/pages/all.ts";
import { launchChromium, openTab } from "../support/chromium.ts";
import { lacks } from "../support/shell.ts";
import {
  addressesIn,
  changed,
  contentOf,
  filledIn,
  findForms,
  formOn,
  formsIn,
  kindOf,
  send,
  TEXTS,
  TYPED,
  visitorOf,
  worldOfForms,
} from "./all-forms.ts";

let world, addresses, forms, typedForms;
beforeAll(async () => {
  world = await worldOfForms();
  addresses = await addressesIn(world);
  forms = await findForms(world, addresses, ["operator", "author", "invited", "member", "stranger"]);
  typedForms = forms.filter(({ isTyped }) => isTyped);
});
afterEach(() => world.restore());
afterAll(() => world.stop());

/** Gathers the names of what `check` finds to be true of each form. */
async function faultsOf(list, check) {
  const faults = [];
  for (const entry of list) {
    const visitor = visitorOf(world, entry.person);
    const draw = async () => formOn(await visitor.open(entry.address), entry.key);
    const found = await check({ ...entry, visitor, draw });
    faults.push(
      ...Object.keys(found).flatMap((fault) => (found[fault] ? `${entry.address} ${entry.key}: ${fault}` : [])),
    );
  }
  expect(list.length).toBeGreaterThan(15);
  return faults;
}

const alertOn = ({ document }) => document.querySelector("[role=alert]")?.textContent;
const isSecret = (form, name) => contentOf(form).getAll("_secret[]").includes(name);
const countAudited = () => world.instance.app.db.column("SELECT count(*) FROM audit_log")[0];

// These need a state that the world is not in. The tests of their subjects press them.
const NOT_IN_THE_WORLD = [
  ...["confirm-factor", "remove-factor", "disconnect", "clear-factor", "verify", "send", "reset", "join", "sign-out"],
  ...["enqueue", "dequeue", "decide-runs", "approve-fork", "rerun", "enable", "install", "agree", "reopen"],
  ...["auto-merge", "disable-auto-merge", "bypass", "update-branch", "allow-updates", "restore-branch", "unlock"],
  ...["match-author"],
  // Only script sends these.
  ...["attach", "preview"],
];

test("the world shows every form that a page declares", () => {
  const declared = new Set(PAGES.flatMap((page) => Object.keys(page.forms ?? {})));
  const shown = new Set(forms.map(({ name }) => name));
  expect([...declared.difference(shown)].sort()).toEqual(NOT_IN_THE_WORLD.toSorted());
});

test("a form that is sent twice acts once, and the next page says what it did", async () => {
  // The first two are given what they ask for by their own tests. The others need a file, ticked suggestions, or checks that have passed.
  const skipped = /^(sign-in|delete|upload|apply-together|merge)$/;
  const sendTwice = async ({ visitor, draw, name }) => {
    const form = await draw();
    if (!form) return { "is not offered": true };
    const body = filledIn(form, world.instance.url);
    const before = countAudited();
    const page = await send(visitor, form, body);
    const once = countAudited();
    await send(visitor, form, body);
    return {
      [`is refused: ${alertOn(page)}`]: page.status >= 400,
      "acts twice": countAudited() !== once,
      // Opening a notification leads to its subject.
      "says nothing": once > before && !page.document.querySelector(".toast, .notice.success") && name !== "open",
      "shows a result that may be stored":
        /_result/.test(page.path) && page.headers.get("cache-control") !== "no-store",
    };
  };
  const faults = await faultsOf(forms.filter(({ key }) => !skipped.test(key)).reverse(), async (entry) => {
    const found = await sendTwice(entry);
    const isSpoilt = Object.keys(found).some((fault) => fault.startsWith("is ") && found[fault]);
    if (!isSpoilt) return found;
    // An earlier form has changed what this one needs. Going back after every form would be slow.
    await world.restore();
    return sendTwice(entry);
  });
  expect(faults).toEqual([]);
});

test("what destroys or exposes takes more than one click", async () => {
  const destructive =
    /^(change operation=)?(delete|remove|revoke|detach|un(protect|watch)|disown|leave|visibility|stop-mirror)/;
  const faults = await faultsOf(
    forms.filter(({ key }) => destructive.test(key)),
    async ({ draw }) => {
      const form = await draw();
      const asks =
        form.querySelector(".confirmation [type=submit], [name=confirm][required]") ?? form.closest("details.folded");
      return { "does not ask": !asks };
    },
  );
  expect(faults).toEqual([]);
});

test("a field that takes a person, team, label or ref has suggestions", async () => {
  const takesName = /^(user|team|assignees|reviewers|labels|added|ref|base|head|branch|branches|tag|target)$/;
  const faults = await faultsOf(typedForms, async ({ draw, key, person }) => {
    const fields = [...(await draw()).querySelectorAll("input[type=text]")].filter(({ name }) => takesName.test(name));
    const found = {};
    // A new team's name is not one that exists.
    for (const { name, dataset } of key === "create" && fields[0]?.name === "team" ? [] : fields) {
      const answer = dataset.suggestions && (await world.fetch(dataset.suggestions, world.browsers[person]));
      found[`${name} has none`] = answer?.status !== 200;
    }
    return found;
  });
  expect(faults).toEqual([]);
});

describe("a form that starts with values", () => {
  // What these start with is a suggestion for something new.
  const DEFAULTS = /^(create|protect|fork|dispatch|apply-template|watch|save|open|start-thread)\b/;

  test("has a version, unless they are only defaults", async () => {
    const faults = await faultsOf(typedForms, async ({ draw, key, address }) => {
      const form = await draw();
      const isFilled = [...form.querySelectorAll(TYPED)].some((each) => {
        return each.type === "checkbox" ? each.checked : each.tagName !== "SELECT" && each.value !== "";
      });
      const isNew = DEFAULTS.test(key) && (!key.startsWith("save") || address.endsWith("/new"));
      return { "has no version": isFilled && !isNew && !contentOf(form).has("_version") };
    });
    expect(faults).toEqual([]);
  });

  test("is not saved over a newer edit, shows both, and can then be saved", async () => {
    const { url } = world.instance;
    const versioned = typedForms.filter(({ hasVersion }) => hasVersion);
    const faults = await faultsOf(versioned, async ({ visitor, draw, key }) => {
      const form = await draw();
      const [theirs, mine] = [0, 1].map((way) => changed(form, url, way));
      const first = await send(visitor, form, theirs.body);
      // A box has no third value, so this sends it as it was drawn.
      const isBox = theirs.typed === mine.typed;
      const second = await send(visitor, form, isBox ? contentOf(form) : mine.body);
      const again = formOn(second, key);
      const found = {
        [`refuses the first: ${alertOn(first)}`]: first.status !== 200,
        "saves over the first": second.status !== 409,
        "does not show theirs": !isBox && !second.text.includes(theirs.typed),
        "loses mine": !isBox && contentOf(again).get(mine.name) !== mine.typed,
        "cannot be saved afterwards": (await send(visitor, again, contentOf(again))).status !== 200,
      };
      if (key === "rename") await world.restore();
      return found;
    });
    expect(faults).toEqual([]);
  });
});

function typeInto(form) {
  const body = contentOf(form);
  const texts = [...form.querySelectorAll(TEXTS)].map(({ name }) => [name, `typed <into> ${name}`]);
  const passwords = [...form.querySelectorAll("[type=password]")].map(({ name }) => [name, "hush"]);
  const all = [...texts.map(([name, text]) => [name, isSecret(form, name) ? "hush" : text]), ...passwords];
  for (const [name, text] of all) body.set(name, text);
  return { body, kept: all.filter(([, text]) => text !== "hush") };
}

test("when the session has ended, signing in brings the form back, unsent, for that account and browser only", async () => {
  const signIn = (visitor, name, next) => {
    const link = createSignInLink(world.instance.app, world.people[name].account);
    return visitor.open(`${link}?${new URLSearchParams({ next })}`);
  };
  const faults = await faultsOf(
    typedForms.filter(({ name }) => name !== "sign-in"),
    async ({ visitor, draw, person, key }) => {
      const form = await draw();
      const { body, kept } = typeInto(form);
      visitor.cookies.clear();
      const before = countAudited();
      const next = new URL((await send(visitor, form, body)).path, visitor.origin).searchParams.get("next");
      const page = await signIn(visitor, person, next);
      const back = contentOf(formOn(page, key));
      return {
        "is sent": countAudited() !== before + 1,
        "loses text": kept.some(([name, text]) => back.get(name) !== text),
        "keeps a secret": page.html.includes("hush"),
        "shows in another browser": (await visitorOf(world, person).open(next)).text.includes("signed out"),
        "shows to another account": (await signIn(visitor, "owner", next)).text.includes("signed out"),
      };
    },
  );
  expect(faults).toEqual([]);
});

test("a form from before the latest sign-in comes back as it was typed, but for secrets", async () => {
  const faults = await faultsOf(typedForms, async ({ visitor, draw, key }) => {
    const form = await draw();
    const { body, kept } = typeInto(form);
    body.set("_csrf", "stale");
    const page = await send(visitor, form, body);
    const back = contentOf(formOn(page, key));
    return {
      "gives no reason": !/out of date/.test(alertOn(page)),
      "loses text": kept.some(([name, text]) => back.get(name) !== text),
      "shows a secret": page.html.includes("hush"),
    };
  });
  expect(faults).toEqual([]);
});

test("an error in a field is tied to that field, and uses its label and not its name", async () => {
  let besideTheField = 0;
  const faults = await faultsOf(typedForms, async ({ visitor, draw, key }) => {
    const form = await draw();
    const { name } = form.querySelector(`[data-draft]:is(${TEXTS})`) ?? {};
    if (!name) return {};
    const body = filledIn(form, world.instance.url);
    body.set(name, "x".repeat(130_000));
    const page = await send(visitor, form, body);
    if (page.status === 200) return {};
    const field = formOn(page, key).querySelector(`[name="${name}"]`);
    const error = page.document.getElementById(field.getAttribute("aria-describedby"));
    besideTheField += Number(error !== null);
    return {
      "loses the text": field.value !== body.get(name),
      "gives the error no focus": !formOn(page, key).querySelector("[autofocus]:is([role=alert], [aria-invalid])"),
      [`names the field: ${alertOn(page).slice(0, 80)}`]: new RegExp(`^"?${name}[":.]`).test(alertOn(page)),
    };
  });
  expect(faults).toEqual([]);
  expect(besideTheField).toBeGreaterThan(30);
});

test("when the page itself is now refused, it shows the text that was typed, but no secret", async () => {
  const inRepository = typedForms.filter(({ address }) => address.startsWith("/guild/vault"));
  const faults = await faultsOf(inRepository, async ({ visitor, draw }) => {
    const form = await draw();
    const { body, kept } = typeInto(form);
    const moved = form.getAttribute("action").replace("/vault", "/deleted");
    const { status, text, html } = await visitor.open(moved, { method: "POST", body });
    return {
      "is not refused": status !== 404,
      "loses text": kept.some(([, typed]) => !text.includes(typed)),
      "shows a secret": html.includes("hush"),
    };
  });
  expect(faults).toEqual([]);
});

describe("nothing is offered that would be refused", () => {
  // What was typed can be wrong, but not who is asking or the state of the thing.
  const isTurnedAway = ({ status, path }) => [401, 403, 409, 410].includes(status) || path.startsWith("/sign-in?");

  async function refusedOffers(people, pages) {
    const faults = new Set();
    for (const person of people) {
      const visitor = visitorOf(world, person);
      const tried = new Set();
      const offers = [];
      for (const address of pages) {
        const page = await visitor.open(address);
        if (page.status !== 200 || !page.html.startsWith("<!doctype")) continue;
        const links = [...page.document.querySelectorAll("a.button, .tabs a")].map((link) => link.getAttribute("href"));
        for (const link of new Set(links).difference(tried)) {
          tried.add(link);
          const isDownload = /\/archive\/|\.tar|\/log$|\/artifacts\//.test(link);
          if (!isDownload && (await world.fetch(link, world.browsers[person])).status >= 400)
            faults.add(`${person}: ${address} links to ${link}`);
        }
        for (const form of formsIn(page)) {
          if (!tried.has(kindOf(page.path, form))) offers.push([address, form.dataset.key]);
          tried.add(kindOf(page.path, form));
        }
      }
      // Last first, since a page has what deletes a thing before what edits it.
      for (const [address, key] of offers.reverse()) {
        const form = formOn(await visitor.open(address), key);
        const isPressable = form && !form.querySelector("button[type=submit]").disabled;
        // These would change who is asking, or what the rest of the walk is about.
        if (!isPressable || /^(password|sign-in|archive|rename|transfer|stop-mirror)\b/.test(key)) continue;
        const answer = await send(visitor, form, filledIn(form, world.instance.url));
        if (isTurnedAway(answer)) faults.add(`${person}: ${address} ${key}: ${alertOn(answer) ?? answer.text}`);
      }
      await world.restore();
    }
    return [...faults];
  }

  const ofRepositories = () => addresses.filter((address) => address.startsWith("/guild/"));

  test("to each role", async () => {
    const elsewhere = addresses.filter((address) =>
      /^\/(organisations|instance|settings\/organisations|guild$)/.test(address),
    );
    const outside = await refusedOffers(["member", "admin", "owner"], elsewhere);
    const inside = await refusedOffers(["reader", "author", "writer", "admin"], ofRepositories());
    expect([...outside, ...inside]).toEqual([]);
  });

  test("on what is closed, and then archived", async () => {
    for (const number of [1, 2]) await world.repository.post("/api/repos/issues/update", { number, state: "closed" });
    await world.save();
    const discussions = addresses.filter((address) => /\/(issues|pull)\/\d/.test(address));
    const closed = await refusedOffers(["author", "writer"], discussions);
    for (const repo of ["vault", "mirror"]) await world.repository.post("/api/repos/update", { repo, archived: true });
    await world.save();
    const archived = await refusedOffers(["author", "owner"], ofRepositories());

    for (const repo of ["vault", "mirror"]) await world.repository.post("/api/repos/update", { repo, archived: false });
    for (const number of [1, 2]) await world.repository.post("/api/repos/issues/update", { number, state: "open" });
    await world.save();
    expect([...closed, ...archived]).toEqual([]);
  });
});

describe.skipIf(lacks("chromium"))("in Chromium", () => {
  let browser;
  const tabs = {};
  beforeAll(async () => {
    browser = await launchChromium();
    for (const person of new Set(typedForms.map((each) => each.person))) {
      tabs[person] = await openTab(browser, world.people[person], { viewport: { width: 800, height: 400 } });
    }
    await world.save();
  });
  afterAll(() => browser.close());

  /** Changes every control of the page's forms, as typing does. Secrets get the word "hush". */
  function fillEverything(selector) {
    for (const control of document.querySelectorAll(`main form[method=post] ${selector}:not([type=file])`)) {
      // Choosing another branch would put other inputs in the form.
      if (control.name === "ref") continue;
      const isHushed = new FormData(control.form).getAll("_secret[]").includes(control.name);
      const typed = { number: "1.10", date: "2999-02-03", url: "https://example.com/hush", email: "a@example.com" };
      if (control.type === "checkbox") control.checked = !control.checked;
      else if (control.options) control.selectedIndex = control.length - 1;
      else control.value = isHushed || control.type === "password" ? "hush" : (typed[control.type] ?? "\ntyped");
      control.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }

  function readEverything(selector) {
    const controls = [...document.querySelectorAll(`main form[method=post] ${selector}`)];
    return controls.map((each) => [each.name, each.type === "checkbox" ? each.checked : each.value]);
  }

  test("what is typed on any page is there on coming back, but for secrets, and never for another account", async () => {
    const withoutFiles = typedForms.filter(({ name }) => name !== "upload");
    const pages = Map.groupBy(withoutFiles, ({ person, address }) => `${person} ${address}`).values();
    const notKept = new Set();
    for (const [{ person, address }] of pages) {
      const tab = tabs[person];
      await tab.goto(address);
      await tab.waitForFunction(() => sessionStorage.length > 0);
      await tab.evaluate(fillEverything, TYPED);
      const typed = await tab.evaluate(readEverything, TYPED);
      expect(await tab.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("hush");
      await tab.goto(address);
      await tab.locator(".draft-note").first().waitFor({ state: "attached" });
      const back = await tab.evaluate(readEverything, TYPED);
      for (const [index, [name, value]] of typed.entries()) {
        if (back[index][1] !== value && !String(value).includes("hush")) notKept.add(name);
      }
    }
    // What is typed out to delete a repository, a range's start (which belongs to its line), and what may hold a token.
    expect([...notKept].sort()).toEqual(["confirm", "start_line", "username"]);

    const tab = tabs.operator;
    await tab.goto(createSignInLink(world.instance.app, world.people.owner.account));
    await tab.goto("/guild/vault/issues/new");
    expect(await tab.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("typed");
    await tab.goto(createSignInLink(world.instance.app, world.people.operator.account));
    await world.save();
  });

  test("the reason for a refusal has the focus and is in view, however the form was folded or the page scrolled", async () => {
    const oneOfEach = [...new Map(typedForms.map((entry) => [entry.name, entry])).values()];
    const faults = await faultsOf(oneOfEach, async ({ person, address, key }) => {
      const tab = tabs[person];
      await tab.goto(`${address}#content`);
      await Promise.all([tab.waitForEvent("load"), tab.evaluate(sendToBeRefused, key)]);
      await tab.locator("[role=alert]:focus, [aria-invalid]:focus").waitFor();
      const { y, height } = await tab.locator("[role=alert]").first().boundingBox();
      return { "has no reason in view": y < 0 || y + height > tab.viewportSize().height };
    });
    expect(faults).toEqual([]);
  });

  /** With a name that is too long if it has one, and otherwise as if from before the latest sign-in. */
  function sendToBeRefused(key) {
    const form = [...document.forms].find((each) => each.dataset.key === key);
    const field = form.querySelector("[data-draft][required]:is([name=name], [name=title], [name=branch])");
    if (field && key !== "sign-in") field.value = "x".repeat(300);
    else form.elements._csrf.value = "stale";
    form.noValidate = true;
    form.requestSubmit(form.querySelector("[type=submit]"));
  }
});

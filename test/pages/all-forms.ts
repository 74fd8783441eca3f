// Finds every form that the pages offer in the access tests' world, and fills it in as a person would.
import ssh2 from "ssh2";
import { RULES } from "../access/rules.ts";
import { World } from "../access/world.ts";
import { job, workflow } from "../support/scene.ts";
import { Visitor } from "../support/visitor.ts";

export const TYPED = "[name]:is(input, textarea, select):not([type=hidden])";
export const TEXTS = "textarea, input[type=text]";
export const PASSWORD = "a long enough password";

/** The world, with what some forms need before they are shown. */
export async function worldOfForms() {
  const world = await World.create();
  const { repository, people } = world;
  await repository.post("/api/repos/releases", { tag: "v2", draft: true });
  for (const title of ["Spring", "Summer"]) await repository.post("/api/repos/milestones", { title });
  await repository.post("/api/repos/pulls/reviewers", { number: 2, add: ["owner"] });
  await people.operator.post("/api/instance/fleet", { operation: "add-maintainer", pool: "vault", user: "admin" });
  await world.save();
  return world;
}

/** Each page of the access rules, and the pages that show other forms under another address. */
export async function addressesIn(world) {
  const { id: gate } = (await world.repository.run(1)).job("gate");
  const line = new URLSearchParams({ path: world.own.ids.changed, side: "RIGHT", line: 1 });
  const ruled = RULES.filter(({ door, who }) => door === "pages" && who !== "nobody");
  return [
    ...ruled.map((rule) => world.addressOf(rule).replace(/\?$/, "")),
    `/guild/vault/run/1?job=${gate}`,
    `/guild/vault/pull/2/files?${line}`,
    "/guild/vault/pull/3",
    "/guild/vault/settings/secrets?environment=thing",
    "/guild/mirror",
    "/guild/mirror/settings",
    "/guild/mirror/releases",
    "/guild/mirror/pulls",
  ];
}

export function visitorOf(world, name) {
  const visitor = new Visitor(world.instance.url);
  const cookie = world.browsers[name]?.headers.cookie;
  if (cookie) visitor.cookies.set(...cookie.split("="));
  return visitor;
}

export function formsIn({ document }) {
  return [...document.querySelectorAll("main form[method=post]")];
}

export function formOn(page, key) {
  return formsIn(page).find((form) => form.dataset.key === key);
}

/** One of each kind: `{ address, person, key, name, isTyped, hasVersion }`. Rows of a list, and a pull request's tabs, repeat theirs. */
export async function findForms(world, addresses, people) {
  const found = new Map();
  for (const person of people) {
    const visitor = visitorOf(world, person);
    for (const address of addresses) {
      const page = await visitor.open(address);
      for (const form of formsIn(page)) {
        const kind = kindOf(page.path, form);
        const { key } = form.dataset;
        const isTyped = form.querySelector(TYPED) !== null;
        const hasVersion = form.querySelector("[name=_version]") !== null;
        // Nothing has been fetched into the mirror, so it has no branch to choose.
        if (key === "default-branch" && address.includes("mirror")) continue;
        if (!found.has(kind)) found.set(kind, { address, person, key, name: key.split(" ")[0], isTyped, hasVersion });
      }
    }
  }
  return [...found.values()];
}

export function kindOf(address, form) {
  const page = address.replace(/\?.*/, "").replace(/(\/pull\/\d+).*/, "$1");
  return `${page} ${form.dataset.key.split(" ")[0]} ${[...form.querySelectorAll("button")].at(-1)?.textContent}`;
}

/** What the form sends as it stands, by its first button. */
export function contentOf(form) {
  const body = new URLSearchParams();
  for (const control of form.querySelectorAll("[name]:is(input, textarea, select):not([type=file])")) {
    if (control.type === "checkbox" && !control.checked) continue;
    const chosen = control.querySelector("option[selected]") ?? control.querySelector("option");
    body.append(control.name, (chosen ?? control).value);
  }
  const button = form.querySelector("button[type=submit]");
  if (button?.name) body.append(button.name, button.value);
  return body;
}

/** Two values that a field accepts, by its name. */
function acceptedBy(name, url) {
  const table = {
    assignees: ["reader", "author"],
    ...Object.fromEntries(["reviewers", "bypass", "add"].map((each) => [each, ["writer", "admin"]])),
    added: ["one", "two"],
    milestone: ["Spring", "Summer"],
    repo: [crypto.randomUUID()],
    user: ["stranger", "rival"],
    to: ["rival", "stranger"],
    minimum_patch: ["61", "72"],
    fail_on: ["warning", "note"],
    colour: ["111111", "222222"],
    email: ["one@example.com", "two@example.com"],
    url: [`${url}/no/one`, `${url}/no/two`],
    events: ["push", "issues"],
    repositories: ["mirror", "mirror\nvault"],
    default_token: ["read", "write"],
    allow: ["one/*", "two/*"],
    ...Object.fromEntries(["base", "branch", "head"].map((each) => [each, ["spare", "release"]])),
    ...{ threshold: ["1", "2"], password: [PASSWORD], repository: ["guild/mirror"], plugin: ["test-reports"] },
    text: ["one", "two"].map((key) => workflow({ [key]: job() })),
    key: [name === "key" && ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256 }).public],
  };
  return table[name] ?? ["first", "second"];
}

/** The form's content, with a value in each field that must have one. */
export function filledIn(form, url) {
  const body = contentOf(form);
  for (const { name } of form.querySelectorAll("[required], [name=body]")) {
    if (!body.get(name)) body.set(name, acceptedBy(name, url)[0]);
  }
  if (form.id === "dismiss") body.set("reason", "mitigated");
  if (body.get("_form") === "set-team") body.set("team", "crew");
  return body;
}

/** The form's content with its first control changed, in one of two ways. Also returns what was typed there. */
export function changed(form, url, way) {
  const body = filledIn(form, url);
  // After a new name, the second save would be of something that has gone.
  const text = form.querySelector(`:is(${TEXTS}, [type=email], [type=url]):not([name=new_name])`);
  const { name, type, checked } = text ?? form.querySelector(TYPED);
  const typed = type === "checkbox" ? String(!checked) : acceptedBy(name, url)[way];
  body.set(name, typed);
  return { body, name, typed };
}

export function send(visitor, form, body) {
  return visitor.open(form.getAttribute("action"), { method: "POST", body });
}

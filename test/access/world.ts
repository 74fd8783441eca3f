// One server with two furnished repositories, every kind of caller, and a way back to how it all began.

import { basename, join } from "node:path";
import ssh2 from "ssh2";
import { createToken } from "../../src/accounts/tokens.ts";
import { saveTool } from "../../src/actions/tools.ts";
import { addShell } from "../../src/engine/shells/open-shells.ts";
import { updateIndex } from "../../src/forge/issues/search/indexing.ts";
import { DESCRIBED } from "../../src/server/api/openapi.ts";
import { ASSETS } from "../../views/assets.ts";
import { Instance } from "../support/instance.ts";
import { seal } from "../support/octokit.ts";
import { job, workflow } from "../support/scene.ts";
import { composite, Upstream } from "../support/upstream.ts";
import { furnish, furnishBots } from "./furnish.ts";
import { RULES } from "./rules.ts";
import { SavedFolder } from "./saved-folder.ts";

/** In every text of guild/vault, and of rival/hidden. Each would be an element if a page failed to escape it. */
export const OWN_MARK = "x-own";
export const OTHER_MARK = "x-other";
const asMarkup = (mark) => `"'><${mark}>`;

const PEOPLE = ["stranger", "member", "reader", "author", "writer", "admin", "owner", "invited", "rival"];
const ROLES = { reader: "read", author: "read", writer: "write", admin: "admin" };
const OPERATIONS = new Map(DESCRIBED.map((each) => [`${each.method} ${each.path}`, each]));

const PUBLIC_KEY = ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256 }).public;

const SHELL = crypto.randomUUID();

const CHANGES = "SELECT total_changes()";
const CHANGES_BESIDE_AUDIT = "SELECT total_changes() - count(*) FROM audit_log";

export class World {
  #changesAtRest;
  #saved;

  static async create() {
    const world = new World();
    world.upstream = await Upstream.create();
    await world.upstream.publish("tools/greet", composite("{ run: echo hello, shell: bash }"));
    const settings = { lease_seconds: 86_400, outbound_allow: ["127.0.0.1"] };
    world.instance = await Instance.start({ ...world.upstream.settings, ...settings });
    await world.#populate();
    // Whatever is written during a request has to be that request's doing, however long it takes.
    world.instance.sweeps = [];
    await world.save();
    return world;
  }

  async #populate() {
    const { instance } = this;
    const people = {
      operator: instance.admin,
      ...Object.fromEntries(PEOPLE.map((name) => [name, instance.user(name)])),
    };
    const { operator, owner, rival, author, writer } = people;
    await foundGuild(people);
    this.repository = await owner.repository({ owner: "guild", name: "vault" });
    await owner.post("/api/repos/mirror", { owner: "guild", repo: "mirror", url: `${instance.url}/no/source` });
    await owner.post("/api/repos/push-mirror", { owner: "guild", repo: "mirror", url: `${instance.url}/no/copy` });
    for (const [user, role] of Object.entries(ROLES)) {
      for (const repo of ["vault", "mirror"]) {
        await this.repository.post("/api/repos/collaborators", { repo, user, role });
      }
    }
    await this.repository.post("/api/repos/teams", { team: "crew", role: "read" });
    this.own = await furnish(this.repository, { author, writer, mark: asMarkup(OWN_MARK) });
    const hidden = await rival.repository({ name: "hidden" });
    this.other = await furnish(hidden, { author: rival, writer: operator, mark: asMarkup(OTHER_MARK) });
    this.bots = await furnishBots(this.repository, asMarkup("x-app"));
    this.otherBots = await furnishBots(hidden, "", "theirs");
    Object.assign(this.own.ids, this.bots.ids);
    Object.assign(this.other.ids, this.otherBots.ids);
    await owner.post("/api/apps", { owner: "guild", name: "spare" });
    Object.assign(this.own.ids, await belongingsOf(people.stranger));
    Object.assign(this.other.ids, await belongingsOf(rival));

    this.other.ids.notification = (await rival.get("/api/notifications")).notifications[0].id;

    const { runner, live } = this.own.jobs;
    await runner.send("actions/resolve", live.assignment.credential, { repository: "tools/greet", ref: "v1" });
    const moved = { host: "actions.example", repository: "tools/moved", tag: "v1.0.0", movedTo: "1".repeat(40) };
    instance.app.db.insert("action_tags", { ...moved, sha: "2".repeat(40) });
    await saveTool(instance.app, { name: "node", version: "1.0", platform: "linux", arch: "x64" }, new Blob(["tool"]));
    await operator.post("/api/instance/invitations", { email: "new@example.com" });
    this.own.ids.newcomer = (await operator.get("/api/instance/invitations")).invitations[0].id;
    this.registration = await operator.post("/api/instance/fleet", { operation: "create-token", pool: "vault" });
    this.boxes = await sealedBoxesFrom(owner);
    this.people = people;
    this.browsers = Object.fromEntries(await Promise.all(Object.entries(people).map(signIn)));
  }

  /** Makes the present state the one that `restore` goes back to. */
  async save() {
    await this.instance.quiet();
    // What this leaves would be done after each restart, and be taken for a request's writing.
    await updateIndex(this.instance.app.db);
    const { root } = this.instance;
    await this.#restart(() => {
      this.#saved = new SavedFolder(join(root, "data"), join(root, "saved"));
    });
  }

  async restore() {
    if (this.#count(CHANGES) !== this.#changesAtRest) await this.#restart(() => this.#saved.restore());
  }

  async #restart(whileDown) {
    await this.instance.restart(whileDown);
    this.#changesAtRest = this.#count(CHANGES);
  }

  #count(sql) {
    return this.instance.app.db.column(sql)[0];
  }

  /** Gathers the faults that `check` finds with each of a door's rules. Each starts from the saved state. */
  async walk(door, check) {
    const faults = [];
    for (const rule of RULES.filter((each) => each.door === door)) {
      faults.push(...(await check(rule)));
      await this.restore();
    }
    return faults;
  }

  async makePublic() {
    await this.restore();
    for (const repo of ["vault", "mirror"]) await this.repository.post("/api/repos/update", { repo, private: false });
    await this.save();
    this.isPublic = true;
  }

  tokenFor(name, options) {
    return createToken(this.instance.app, this.people[name].account, { name: "narrow", ...options });
  }

  /** What a request under the rule sends: the rule's own fields, and the usual value of each other that it needs. */
  fieldsFor(rule, ids = this.own.ids) {
    const values = { ...usualValues(this.instance, rule), ...this.boxes, ...this.own.ids, ...ids };
    if (rule.path.startsWith("/api/repos/tests/")) values.run = ids.testRun;
    const needed = [...namesInPath(rule), ...(inputOf(rule)?.required ?? [])];
    const read = (text) => {
      if (text.startsWith("$")) return values[text.slice(1)];
      return /^([[{]|\d+$)/.test(text) ? JSON.parse(text) : text;
    };
    const given = Object.entries(rule.fields).map(([name, text]) => [name, read(text)]);
    const fields = { ...Object.fromEntries(needed.map((name) => [name, values[name]])), ...Object.fromEntries(given) };
    const missing = Object.keys(fields).filter((name) => fields[name] === undefined);
    if (missing.length > 0) throw new Error(`${rule.route} needs a value for ${missing}. Add one to its rule.`);
    return fields;
  }

  /** Fields that the path has no place for go in the query. */
  addressOf(rule, fields = this.fieldsFor(rule)) {
    const path = rule.path.replace(/[:{](\w+)\}?|\*$/g, (_, name = "*") => {
      const text = encodeURIComponent(String(fields[name] ?? "any").toWellFormed());
      // A slash beside dots stays escaped, or the client would resolve them and the server never see them.
      return text.includes("..%2F") ? text : text.replaceAll("%2F", "/");
    });
    return `${path}?${new URLSearchParams(outsidePath(rule, fields))}`;
  }

  /** Returns the answer's `status`, `headers` and `text`, and whether the server `wrote` anything. */
  send(rule, caller, fields = this.fieldsFor(rule)) {
    if (fields.shell) this.#plantShell(caller);
    const isFile = /\/(assets|attachments|upload|loose-files|findings\/report|import\/(asset|image|lfs|pack))$/.test(
      rule.path,
    );
    const headers = {
      ...caller.headers,
      ...(isFile && { "content-type": "application/octet-stream" }),
      ...(rule.door === "protocols" && { "reviewos-protocol": "1", "content-range": "bytes 0-1/2" }),
    };
    const { file, ...others } = fields;
    const body = rule.method === "GET" ? undefined : (isFile && file) || JSON.stringify(outsidePath(rule, fields));
    return this.fetch(this.addressOf(rule, isFile ? others : fields), { method: rule.method, headers, body });
  }

  /** A shell is one person's, and does not outlive a restart. Each caller is given one, with something to read. */
  #plantShell({ standing }) {
    const { app } = this.instance;
    const shell = addShell(
      app,
      this.own.jobs.bare.assignment.id,
      (this.people[standing] ?? this.people.writer).account,
      {},
    );
    app.shells.clear();
    app.shells.set(SHELL, Object.assign(shell, { id: SHELL, stage: "accepted" }));
    shell.jobId = standing === "attempt" ? this.own.jobs.live.assignment.id : shell.jobId;
    shell.input.write({ from: 0, frames: [{ type: "end" }] });
    shell.output.write({ from: 0, frames: [{ type: "error", message: OWN_MARK }] });
  }

  async fetch(address, init) {
    const before = this.#count(CHANGES_BESIDE_AUDIT);
    const response = await fetch(this.instance.url + address, { ...init, redirect: "manual" });
    const { status, headers } = response;
    return { status, headers, text: await response.text(), wrote: this.#count(CHANGES_BESIDE_AUDIT) !== before };
  }

  async stop() {
    await this.instance.stop();
    await this.upstream[Symbol.asyncDispose]();
  }
}

function namesInPath({ path }) {
  return [...path.matchAll(/[:{](\w+)/g)].map(([, name]) => name);
}

function outsidePath(rule, fields) {
  const placed = ["*", ...namesInPath(rule)];
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !placed.includes(name)));
}

export function isRefusal({ status, headers, text }) {
  const isToSignIn = headers.get("location")?.startsWith("/sign-in?") === true;
  return [401, 403, 404, 410].includes(status) || isToSignIn || text.includes("This attempt has ended");
}

export function describeAnswer({ status, text }) {
  return `${status} ${text
    .replace(/^.*<main/s, "")
    .replace(/\s+/g, " ")
    .slice(0, 120)}`;
}

export function inputOf({ route }) {
  return OPERATIONS.get(route)?.input;
}

async function foundGuild({ owner, member }) {
  const organisation = "guild";
  await owner.post("/api/organisations", { organisation });
  for (const user of ["member", "invited"]) await owner.post("/api/organisations/invitations", { organisation, user });
  await member.post("/api/user/invitations/answer", { organisation, accept: true });
  for (const team of ["crew", "thing"]) await owner.post("/api/organisations/teams", { organisation, team });
  await owner.post("/api/organisations/teams/members", { organisation, team: "thing", user: "member" });
  const shared = { owner: organisation, name: "thing" };
  for (const kind of ["secrets", "variables"]) await owner.post(`/api/${kind}`, { ...shared, value: "shared" });
  await owner.post("/api/templates", { ...shared, text: workflow({ test: job() }) });
}

async function belongingsOf(person) {
  await person.post("/api/user/keys", {
    key: ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256, comment: "laptop" }).public,
  });
  person.withToken({ scopes: {} });
  const { keys } = await person.get("/api/user/keys");
  const { tokens } = await person.get("/api/user/tokens");
  return { key: keys[0].id, token: tokens[0].id };
}

/** A secret for each kind of holder, as GitHub's clients send it. */
async function sealedBoxesFrom(owner) {
  const holders = {
    repository: "repos/guild/vault/actions",
    environment: "repos/guild/vault/environments/thing",
    organisation: "orgs/guild/actions",
  };
  const boxes = {};
  for (const [name, path] of Object.entries(holders)) {
    const { key_id, encrypted_value } = await seal(await owner.get(`/api/v3/${path}/secrets/public-key`), "sealed");
    Object.assign(boxes, { [`${name}Key`]: key_id, [`${name}Box`]: encrypted_value });
  }
  return boxes;
}

async function signIn([name, person]) {
  const visitor = await person.browse();
  const csrf = visitor.page.document.querySelector("[name=_csrf]").value;
  return [name, { csrf, headers: { cookie: [...visitor.cookies].map((pair) => pair.join("=")).join("; ") } }];
}

function usualValues({ url }, { path }) {
  const texts =
    "app name title body message reason value pattern owned_by event event_type environment key code text password";
  return {
    ...Object.fromEntries(texts.split(" ").map((name) => [name, "thing"])),
    ...{ owner: "guild", organisation: "guild", repo: "vault", user: "reader", team: "crew", pool: "vault" },
    ...{ ref: "main", branch: "main", head: "spare", tag: "v1", kind: "branches", path: "README.md", q: "x-" },
    ...{ workflow: "ci.yml", suite: "unit", condition: "flaky", verdict: "commented", host: "actions.example" },
    ...{ line: 1, nodes: 1, index: 0, threshold: 1, notification: 1, items: [], annotations: [], report: "" },
    ...{ accept: true, email: "other@example.com", url: `${url}/no/source` },
    publicKey: PUBLIC_KEY,
    shell: SHELL,
    codeSearch: `repo:guild/vault ${OWN_MARK}`,
    hookConfig: { url: `${url}/no/source` },
    policy: Bun.hash.crc32("main"),
    stylesheet: basename(ASSETS.stylesheet.path),
    number: /pull|queue/.test(path) ? 2 : 1,
  };
}

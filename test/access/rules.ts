// The rules in fixtures/access say who may use each route. They are kept apart from the code, so that a change to
// either shows up as a disagreement.
//
//   [writer contents:write]              the least that a caller has to be, and the scopes that their token needs
//   POST /api/repos/refs ref=refs/x      a route, and any fields for which the world's usual values will not do
//
// `a|b` is either, and `$name` is one of the world's values.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { reaches } from "../../src/accounts/scopes.ts";
import { PROJECT } from "../support/shell.ts";

/** `door` is the file's name: api, github, pages or protocols. */
export function readRules(door) {
  const lines = readFileSync(join(PROJECT, "fixtures/access", `${door}.txt`), "utf8").split("\n");
  let heading;
  return lines.flatMap((line) => {
    if (line.startsWith("[")) heading = line.slice(1, -1).split(" ");
    if (!/^[A-Z]/.test(line)) return [];
    const [who, ...scopes] = heading;
    const [method, tail, ...pairs] = line.split(" ");
    const isUnderRepository = door === "github" && !tail.startsWith("/api/");
    const path = isUnderRepository ? `/api/v3/repos/{owner}/{repo}${tail.replace(/\/$/, "")}` : tail;
    const fields = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/).slice(0, 2)));
    return { door, who, scopes, method, path, fields, route: `${method} ${path}` };
  });
}

export const RULES = ["api", "github", "pages", "protocols"].flatMap(readRules);

const ABOUT_THE_CALLER = /^GET \/api\/(user|v3\/(user|user\/repos|(user\/|orgs\/[^/]+\/)?issues))$/;

const ABOVE_WRITER = ["admin", "owner", "operator"];
const READERS = ["reader", "author", "writer", "job", ...ABOVE_WRITER];

/**
 * Who each heading lets in, least first.
 * A participant is a reader who is a person, an author is one who wrote the thing, and an admin is the repository's.
 */
const ADMITTED = {
  nobody: [],
  user: ["stranger", "member", "reader", "author", "writer", ...ABOVE_WRITER],
  reader: READERS,
  participant: READERS.filter((name) => name !== "job"),
  author: ["author", "writer", "job", ...ABOVE_WRITER],
  "author-alone": ["author"],
  writer: ["writer", "job", ...ABOVE_WRITER],
  admin: ABOVE_WRITER,
  member: ["member", "owner", "operator"],
  owner: ["owner", "operator"],
  operator: ["operator"],
};

export function admitted({ who }) {
  return ADMITTED[who] ?? who.split("|");
}

/** Whether anybody at all may, given whether the repository is public. */
export function isOpen({ who, scopes }, isPublic) {
  return who === "anyone" || (isPublic && who === "reader" && scopes.every((scope) => scope.endsWith(":read")));
}

/** A caller has a `standing`, which is one of the names above or a kind of credential, and with a token, `scopes`. */
export function allows(rule, caller, isPublic) {
  if (isOpen(rule, isPublic)) return true;
  // A token that is limited to another repository can still ask whose it is, and what they have there.
  if (ABOUT_THE_CALLER.test(rule.route) && caller.isPinned) return true;
  const isPasserBy = isPublic && ["stranger", "member"].includes(caller.standing);
  const holds = (scope) => reaches(caller.scopes[scope.split(":")[0]], scope.split(":")[1]);
  const hasScopes = !caller.scopes || rule.scopes.every((choices) => choices.split("|").some(holds));
  // An app does what a job does, and also gathers a review and joins the merge queue.
  const isBeyondJobs = caller.standing === "job" && /\/(pulls\/pending(\/reply)?|merge-queue\/add)$/.test(rule.path);
  const ofApp = caller.isInstallation ? ["installation", isBeyondJobs && "writer"] : [];
  const standings = [caller.standing, isPasserBy && "reader", ...ofApp];
  return hasScopes && admitted(rule).some((standing) => standings.includes(standing));
}

// Finds the calls to GitHub's API in JavaScript, by their text: a `github-script` step's, or an action's bundle.

import { Octokit } from "@octokit/rest";
import { unknown } from "./concerns.ts";
import { concern, type Need, OWN_REPOSITORY, VARIES } from "./needs.ts";

type Methods = Record<string, Record<string, { endpoint: { DEFAULTS: { method: string; url: string } } }>>;

const METHODS = new Octokit().rest as unknown as Methods;

// Octokit's own notices of deprecation name methods too, and every bundle has those.
const METHOD = new RegExp(
  String.raw`(\.rest)?\.(${Object.keys(METHODS).join("|")}|projects)\.(\w+)\b(?!\(\) (?:is|has) )`,
  "g",
);
const REQUEST = /\b(?:request\d?|paginate|iterator)\(\s*(["'`])((?:GET|POST|PUT|PATCH|DELETE|HEAD) [^\s"'`]{1,300})\1/g;
const QUERY = /(?<!\\)([`"'])((?:\s|\\n){0,80}(?:query|mutation)\b[\w\s]{0,80}[({](?:(?!\1)[^\\]|\\.){1,20000})\1/g;
const BARE_QUERY = /\bgraphql\(\s*(`)(\s{0,80}\{[^`]{1,20000})`/g;
const LONGEST_ARGUMENT = 2000;
const INTERPOLATION = /\$\{[^{}]*\}/g;

/** Every call that is written out. */
export function callsInCode(code: string, { withFields = false } = {}): Need[] {
  const methods = [...code.matchAll(METHOD)].flatMap(
    ({ 0: text, 1: rest, 2: scope = "", 3: name = "", index }): Need[] => {
      const by = `${scope}.${name}`;
      const defaults = METHODS[scope] && name in METHODS[scope] ? METHODS[scope][name]?.endpoint?.DEFAULTS : undefined;
      if (!defaults) {
        const found = unknown(
          `${by} is not a method of the present Octokit.`,
          "Look for its endpoint in docs/github-api.md.",
        );
        return rest ? [{ ...concern(found), text }] : [];
      }
      const end = index + text.length;
      const fields = withFields ? fieldsAt(code.slice(end, end + LONGEST_ARGUMENT)) : {};
      return [{ kind: "rest", route: `${defaults.method} ${defaults.url}`, fields, by, text }];
    },
  );
  const requests = [...code.matchAll(REQUEST)].map(([, , text = ""]): Need => {
    const route = text.replace(/\$\{[^{}]*owner\}\/\$\{[^{}]*\}/i, OWN_REPOSITORY).replace(INTERPOLATION, VARIES);
    return { kind: "rest", route, text };
  });
  const queries = [...code.matchAll(QUERY), ...code.matchAll(BARE_QUERY)].map(([, , query = ""]): Need => {
    const plain = query.replace(/\\[nrt]/g, " ").replaceAll('\\"', '"');
    return { kind: "graphql", query: plain.replace(INTERPOLATION, VARIES), text: query.trim().split("\n")[0] };
  });
  return [...methods, ...requests, ...queries];
}

/** The outer keys of the object that a call begins with, each with its value if that is a literal. */
function fieldsAt(code: string): Record<string, string> {
  const [, body = ""] = /^\s*[(,]\s*\{(.*)/s.exec(code) ?? [];
  const fields: Record<string, string> = {};
  let depth = 0;
  const parts =
    /(?<=(?:^|,)\s*)(\w+)\s*(?::\s*(?:["']([\w-]*)["']|(true|false|\d+))(?=\s*[,}])|(?=[:,}]))|(["'`])(?:(?!\4)[^\\]|\\.)*\4|[()[\]{}]/gs;
  for (const [text, key, word, literal] of body.matchAll(parts)) {
    if (key && depth === 0) fields[key] = word ?? literal ?? VARIES;
    else if ("([{".includes(text)) depth++;
    else if (")]}".includes(text) && --depth < 0) break;
  }
  return fields;
}

/** In a step's script, a use of the client that cannot be followed is said, since it may call anything. */
export function callsInScript(script: string): Need[] {
  const code = script.replace(/^\s*\/\/.*/gm, "");
  const needs = callsInCode(code, { withFields: true });
  const hidden = [
    /\b(?:github|octokit)\.(?:request|paginate)\((?!\s*(?:["'`][A-Z]+ [^\s"'`]+["'`]\s*[,)]|\w+\.rest\.))/,
    /\b(?:github|octokit)(?:\.rest(?:\.\w+)?)?\s*[[,;)}]/,
    ...(needs.some(({ kind }) => kind === "graphql") ? [] : [/\.graphql\b/]),
  ].flatMap((pattern) => pattern.exec(code)?.[0] ?? []);
  const found = unknown(
    "actions/github-script uses its client in a way that cannot be followed.",
    "Compare what it calls with docs/github-api.md.",
  );
  return [...needs, ...hidden.slice(0, 1).map((text) => ({ ...concern(found), text }))];
}

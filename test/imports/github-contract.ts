// Holds the stand-in for GitHub to GitHub's own description of its API. A test writes only the fields that it cares
// about, and the other required ones are filled in.
import { restDescription } from "../github/description.ts";

const FILLERS = { "date-time": "2020-01-01T00:00:00Z", uri: "https://example.invalid/" };
const EMPTY = { string: "", integer: 1, number: 1, boolean: false, array: [] };

/** GitHub does answer null for a fork that has been deleted, though its description does not say so. */
const KNOWN_GAPS = /head\/repo must be object/;

const description = await restDescription();

const ROUTES = Object.entries(description.document.paths)
  .filter(([, { get }]) => get)
  .map(([path, { get }]) => ({ path, get, pattern: new RegExp(`^${path.replace(/\{[\w-]+\}/g, "[^/]+")}$`) }))
  .sort((a, b) => a.path.split("{").length - b.path.split("{").length);

function merged(node) {
  const schema = description.follow(node);
  if (!schema.allOf) return schema;
  const parts = schema.allOf.map(merged);
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  return { type: "object", properties, required: parts.flatMap((part) => part.required ?? []) };
}

function choose(schema, value) {
  const choices = (schema.oneOf ?? schema.anyOf)?.map(merged);
  if (!choices || schema.properties) return schema;
  const fits = ({ properties, type }) => {
    if (typeof value !== "object") return type === typeof value;
    const isKind = !value.type || !properties?.type?.enum || properties.type.enum.includes(value.type);
    return properties && isKind && Object.keys(value).every((name) => name in properties);
  };
  return choices.find(fits) ?? choices[0];
}

/** `unknown` gathers the fields that GitHub does not have. */
function fill(node, value, unknown) {
  const outer = merged(node);
  if (value === null || (value === undefined && outer.nullable)) return null;
  const schema = choose(outer, value);
  if (Array.isArray(value)) return value.map((item) => fill(schema.items, item, unknown));
  if (!schema.properties) return value ?? schema.enum?.[0] ?? FILLERS[schema.format] ?? EMPTY[schema.type] ?? {};
  const given = Object.keys(value ?? {}).filter((name) => value[name] !== undefined);
  const names = [...new Set([...given, ...(schema.required ?? [])])];
  unknown.push(...given.filter((name) => !schema.properties[name]));
  const entries = names.map((name) => [name, fill(schema.properties[name] ?? {}, value?.[name], unknown)]);
  return Object.fromEntries(entries);
}

function faultsOfQuery({ parameters = [] }, query) {
  const known = new Map(parameters.map((each) => description.follow(each)).map((each) => [each.name, each.schema]));
  return [...query]
    .filter(([name, value]) => !known.has(name) || known.get(name).enum?.includes(value) === false)
    .map(([name, value]) => `takes no ${name}=${value}`);
}

/** The whole reply, and each way in which it or the request is not as GitHub describes. `reply` is undefined for a 404. */
export function asGitHubWould(path, query, reply) {
  const route = ROUTES.find(({ pattern }) => pattern.test(path));
  if (!route) return { reply, faults: [`${path} is not in GitHub's API`] };
  const faults = faultsOfQuery(route.get, query);
  const { schema } = description.follow(route.get.responses[200]).content["application/json"];
  const unknown = [];
  const whole = reply && fill(schema, reply, unknown);
  if (whole) faults.push(...unknown.map((name) => `has no ${name}`), ...description.faultsOf(schema, whole));
  return {
    reply: whole,
    faults: faults.filter((each) => !KNOWN_GAPS.test(each)).map((each) => `${route.path} ${each}`),
  };
}

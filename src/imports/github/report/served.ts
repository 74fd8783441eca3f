// Judges a call by what the server says that it serves: its list of endpoints, and its GraphQL schema.

import {
  type DocumentNode,
  FieldsOnCorrectTypeRule,
  GraphQLError,
  type GraphQLSchema,
  Kind,
  KnownArgumentNamesRule,
  KnownTypeNamesRule,
  parse,
  ValuesOfCorrectTypeRule,
  validate,
} from "graphql";
import type { Catalogue } from "../../../github/meta.ts";
import { type Call, OWN_REPOSITORY, VARIES } from "./needs.ts";
import { type Wanted, wantedByEndpoint, wantedByMutation } from "./permissions.ts";

/** A server of the first release has no schema. */
export type Served = Catalogue & { schema?: GraphQLSchema };

/** `lack` and `doubt` follow the caller's name in a sentence. `repository` is one that the call names in full. */
export type Verdict = { lack?: string; doubt?: string; wanted?: Wanted[]; repository?: string };

/** The parameters that may hold slashes. */
const WIDE = /^\{(ref|path|branch|tag|tree|basehead)\}$/;

/** Nothing is known of the path, or nothing after the repository's name. */
const BEGINS_UNKNOWN = /^\/?\{…\}|^\/repos\/(\{owner\}\/\{repo\}|[\w.-]+\/[\w.-]+)\/?\{…\}|^\/repos(\/\{…\})+$/;

const QUERY_RULES = [FieldsOnCorrectTypeRule, KnownTypeNamesRule, KnownArgumentNamesRule, ValuesOfCorrectTypeRule];

export function judgeCall(call: Call, served: Served): Verdict {
  if (call.kind === "push") return { wanted: [["contents"]] };
  if (call.kind === "rest") return judgeRoute(call.route, call.fields ?? {}, served);
  if (!served.schema) return { lack: "uses GraphQL, which this release of the server lacks" };
  return call.kind === "field" ? judgeField(call.name, served.schema) : judgeQuery(call.query, served.schema);
}

function judgeRoute(route: string, sent: Record<string, string>, served: Served): Verdict {
  const [method = "", address = ""] = route.split(" ");
  const [whole = "", query] = address
    .replace(/\{\?.*/, "")
    .replace("{archive_format}", "zip")
    .split("?");
  const path = whole.replace(/(?<=.)\/$/, "");
  // One variable often holds both the owner and the name.
  const paths = [path, path.replace(`/repos/${VARIES}`, `/repos/${OWN_REPOSITORY}`)];
  const [endpoint] = paths.flatMap((each) => endpointsFor(method === "HEAD" ? "GET" : method, each, served));
  const shown = `${method} ${path}`;
  if (method.includes(VARIES) || BEGINS_UNKNOWN.test(path))
    return { doubt: "calls an address that is not known until it runs" };
  // A part that varies may be several parts, or one of the words that a served path has.
  if (!endpoint && path.endsWith(VARIES) && served.endpoints.some((each) => isBelow(each, method, path))) {
    return { doubt: `calls ${shown}, whose end is not known until it runs` };
  }
  if (!endpoint) return { lack: `calls ${shown}, which this server does not serve` };
  if (served.turned_off?.includes(endpoint)) return { lack: `calls ${endpoint}, a feature that is always off here` };

  const fields = { ...Object.fromEntries(new URLSearchParams(query)), ...sent };
  for (const [name, accepted] of Object.entries(served.refused_parameters?.[endpoint] ?? {})) {
    const value = fields[name];
    if (!value || accepted.map(String).includes(value)) continue;
    if (value.includes(VARIES) && accepted.length > 0)
      return { doubt: `sends ${name} to ${endpoint}, which takes only some values of it` };
    return { lack: `sends ${name} to ${endpoint}, which refuses it` };
  }
  const approves = endpoint.endsWith("/reviews") && fields.event === "APPROVE";
  const [, repository] = /^\/repos\/([\w.-]+\/[\w.-]+)(\/|$)/.exec(path) ?? [];
  return { wanted: [approves ? "never" : wantedByEndpoint(endpoint)], repository };
}

function isBelow(endpoint: string, method: string, path: string): boolean {
  const known = path.split("/").slice(0, -1);
  const [own, template = ""] = endpoint.split(" ");
  const parts = template.split("/");
  return own === method && parts.length > known.length && fits(parts.slice(0, known.length), known);
}

/** Those that the path fits, with the most particular first. */
function endpointsFor(method: string, path: string, { endpoints }: Served): string[] {
  const segments = path.split("/");
  const literals = (endpoint: string): number => endpoint.split("/").filter((part) => !part.startsWith("{")).length;
  return endpoints
    .filter(
      (endpoint) => endpoint.startsWith(`${method} `) && fits(endpoint.slice(method.length + 1).split("/"), segments),
    )
    .sort((a, b) => literals(b) - literals(a));
}

/** GitHub's endpoints below a commit or a branch, which are not part of its name. */
const BELOW_A_NAME = ["comments", "branches-where-head", "protection"];

function fits([part, ...parts]: string[], segments: string[]): boolean {
  if (part === undefined || segments.length === 0) return part === undefined && segments.length === 0;
  if (!part.startsWith("{")) return part === segments[0] && fits(parts, segments.slice(1));
  // These are numbers, so a word in their place is another endpoint.
  if (
    /^\{(number|id|run|job|release|asset|artifact|cache|alert)\}$/.test(part) &&
    /^[a-z][a-z_-]*$/.test(segments[0] ?? "")
  )
    return false;
  if (fits(parts, segments.slice(1))) return true;
  const isNameGoingOn = WIDE.test(part) && (part === "{path}" || !BELOW_A_NAME.includes(segments[1] ?? ""));
  return isNameGoingOn && fits([part, ...parts], segments.slice(1));
}

function judgeField(name: string, schema: GraphQLSchema): Verdict {
  const [typeName = "", field = ""] = name.split(".");
  const type = schema.getType(typeName);
  if (!type || !("getFields" in type) || !type.getFields()[field])
    return { lack: `needs ${name}, which this server's GraphQL lacks` };
  return { wanted: typeName === "Mutation" ? [wantedByMutation(field)] : [] };
}

function judgeQuery(query: string, schema: GraphQLSchema): Verdict {
  const document = parseQuery(query);
  if (!document) return { doubt: "sends a GraphQL query that is not known until it runs" };
  const [fault] = validate(schema, document, QUERY_RULES).filter(
    ({ message }) => !/^Could not coerce|found "?\$?varies/.test(message),
  );
  if (fault)
    return {
      lack: `sends a query that this server's GraphQL refuses: ${fault.message.replace(/\.( Did you mean.*)?$/, "")}`,
    };
  const selections = document.definitions.flatMap((definition) => {
    const isMutation = definition.kind === Kind.OPERATION_DEFINITION && definition.operation === "mutation";
    return isMutation ? definition.selectionSet.selections : [];
  });
  return {
    wanted: selections.flatMap((each) => (each.kind === Kind.FIELD ? [wantedByMutation(each.name.value)] : [])),
  };
}

/** A value that is filled in as it runs is read as a variable. */
function parseQuery(query: string): DocumentNode | undefined {
  try {
    return parse(
      query.replace(/"?\{(…|secret|owner|repo)\}"?(?=\s*[,)}\w])/g, (text) =>
        /^"(.*")$|^[^"]*$/.test(text) ? "$varies" : text,
      ),
    );
  } catch (error) {
    if (error instanceof GraphQLError || error instanceof RangeError) return undefined;
    throw error;
  }
}

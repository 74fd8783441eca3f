// What a query could cost, worked out before any of it runs.
import {
  type DocumentNode,
  type FieldNode,
  type FragmentDefinitionNode,
  Kind,
  type OperationDefinitionNode,
  type SelectionSetNode,
  valueFromASTUntyped,
} from "graphql";
import { count } from "../../common/words.ts";
import { LARGEST_PAGE } from "./connections.ts";
import { TypedError } from "./errors.ts";

export const MOST_TOKENS = 50_000;
const MOST_NODES = 500_000;
const DEEPEST = 25;
const MOST_SELECTIONS = 20_000;
const MOST_MUTATIONS = 100;

// The library answers these by itself, out of reach of the budget that resolvers spend.
const MOST_INTROSPECTING_FIELDS = 500;
const MOST_NESTED_INTROSPECTION_LISTS = 2;
const MOST_TYPENAME_ALIASES = 10;
const INTROSPECTION_LISTS = ["fields", "inputFields", "interfaces", "possibleTypes"];

type Position = {
  depth: number;
  /** How many objects there can be here. */
  nodes: number;
  /** The field that this is directly in, if that is a connection without `first` or `last`. */
  unbounded?: string;
  /** Inside `__schema` or `__type`, how many of its lists this is in. */
  introspectionLists?: number;
};

function tooComplex(what: string): never {
  throw new TypedError("MAX_COMPLEXITY_EXCEEDED", `This query is over the limit of ${what}. Split it up.`);
}

/** For a document that is valid. Returns how many nodes it can ask for. */
export function measureQuery(
  document: DocumentNode,
  operation: OperationDefinitionNode,
  variables: Record<string, unknown>,
): number {
  const fragments = new Map<string, FragmentDefinitionNode>();
  for (const each of document.definitions) {
    if (each.kind === Kind.FRAGMENT_DEFINITION) fragments.set(each.name.value, each);
  }
  const spent = { nodes: 0, selections: 0, mutations: 0, introspecting: 0, typenameAliases: new Set<string>() };

  function visitSet(set: SelectionSetNode | undefined, position: Position): void {
    for (const selection of set?.selections ?? []) {
      if (++spent.selections > MOST_SELECTIONS) tooComplex(count(MOST_SELECTIONS, "field"));
      if (selection.kind === Kind.FIELD) visitField(selection, position);
      else if (selection.kind === Kind.INLINE_FRAGMENT) visitSet(selection.selectionSet, position);
      else visitSet(fragments.get(selection.name.value)?.selectionSet, position);
    }
  }

  function visitField(field: FieldNode, position: Position): void {
    const name = field.name.value;
    const depth = position.depth + 1;
    if (depth > DEEPEST) tooComplex(`${DEEPEST} levels`);
    if (depth === 1 && operation.operation === "mutation" && ++spent.mutations > MOST_MUTATIONS) {
      tooComplex(count(MOST_MUTATIONS, "mutation"));
    }
    if (position.unbounded && (name === "nodes" || name === "edges")) {
      const message = `You must provide a \`first\` or \`last\` value to properly paginate the \`${position.unbounded}\` connection.`;
      throw new TypedError("MISSING_PAGINATION_BOUNDARIES", message);
    }
    const size = pageSizeOf(field, variables);
    const nodes = position.nodes * (size ?? 1);
    if (size !== undefined) spent.nodes += nodes;
    // Only a connection has `nodes` or `edges`, so any other field may be called unbounded too.
    const unbounded = size === undefined ? name : undefined;
    visitSet(field.selectionSet, { depth, nodes, unbounded, introspectionLists: countIntrospection(field, position) });
  }

  function countIntrospection({ name: { value: name }, alias }: FieldNode, position: Position): number | undefined {
    if (name === "__typename" && alias && spent.typenameAliases.add(alias.value).size > MOST_TYPENAME_ALIASES) {
      tooComplex(`${MOST_TYPENAME_ALIASES} aliases of __typename`);
    }
    const outer = name === "__schema" || name === "__type" ? 0 : position.introspectionLists;
    if (outer === undefined) return undefined;
    const lists = outer + Number(INTROSPECTION_LISTS.includes(name));
    if (lists > MOST_NESTED_INTROSPECTION_LISTS) tooComplex(`${MOST_NESTED_INTROSPECTION_LISTS} nested lists of types`);
    if (++spent.introspecting > MOST_INTROSPECTING_FIELDS) {
      tooComplex(`${MOST_INTROSPECTING_FIELDS} fields of introspection`);
    }
    return lists;
  }

  visitSet(operation.selectionSet, { depth: 0, nodes: 1 });
  if (spent.nodes <= MOST_NODES) return spent.nodes;
  const message = `This query requests up to ${count(spent.nodes, "possible node")}, which exceeds the maximum limit of ${count(MOST_NODES, "node")}. Ask for smaller pages.`;
  throw new TypedError("MAX_NODE_LIMIT_EXCEEDED", message);
}

function pageSizeOf(field: FieldNode, variables: Record<string, unknown>): number | undefined {
  const connection = `the \`${field.name.value}\` connection`;
  const given = (field.arguments ?? []).map(({ name, value }) => [name.value, valueFromASTUntyped(value, variables)]);
  const { first, last, ids } = Object.fromEntries(given);
  if (Array.isArray(ids) && ids.length > LARGEST_PAGE) {
    throw new TypedError("ARGUMENT_LIMIT", `You may not provide more than ${LARGEST_PAGE} node ids.`);
  }
  if (Array.isArray(ids)) return ids.length;
  if (typeof first === "number" && typeof last === "number") {
    throw new TypedError(
      "INVALID_PAGINATION",
      `Passing both \`first\` and \`last\` to ${connection} is not supported.`,
    );
  }
  const size: number | undefined = first ?? last ?? undefined;
  const argument = typeof first === "number" ? "`first`" : "`last`";
  if (size === undefined) return undefined;
  if (size < 0) throw new TypedError("INVALID_PAGINATION", `${argument} on ${connection} cannot be less than zero.`);
  if (size <= LARGEST_PAGE) return size;
  const message = `Requesting ${size} records on ${connection} exceeds the ${argument} limit of ${LARGEST_PAGE} records.`;
  throw new TypedError("EXCESSIVE_PAGINATION", message);
}

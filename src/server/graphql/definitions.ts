// A field is written once: its signature in GraphQL's own language, and beside it the function that answers.
import { mapValues } from "../../common/json.ts";
import type { GraphQLContext } from "./context.ts";

/** An argument that was sent as null arrives as if it had been left out. */
export type Resolver<Source> = (source: Source, context: GraphQLContext, args: never) => unknown;

/** By signature, such as `label(name: String!): Label`. A connection is given `first`, `last`, `after` and `before`. */
export type Fields<Source> = Record<string, Resolver<Source>>;

/** Either text in GraphQL's language, or that for one type with its resolvers by the names of their fields. */
export type Definition = string | { sdl: string; type: string; resolvers: Fields<never> };

const PAGING = "first: Int, last: Int, after: String, before: String";

function withPaging(signature: string): string {
  if (!/Connection!?$/.test(signature)) return signature;
  return signature.includes("(") ? signature.replace("(", `(${PAGING}, `) : signature.replace(":", `(${PAGING}):`);
}

function firstWord(text: string): string {
  return /\w+/.exec(text)?.[0] ?? "";
}

/** For a type whose fields need no resolvers: an interface, or one of which there are no objects. */
export function declared(header: string, ...signatures: string[]): string {
  return `${header} { ${signatures.map(withPaging).join("\n")} }`;
}

function defined<Source>(keyword: string, header: string, fields: Fields<Source>): Definition {
  const resolvers = Object.entries(fields).map(([signature, resolver]) => [firstWord(signature), resolver]);
  const sdl = declared(`${keyword} ${header}`, ...Object.keys(fields));
  return { sdl, type: firstWord(header), resolvers: Object.fromEntries(resolvers) };
}

/** `header` is its name, and any `implements`. */
export function objectType<Source>(header: string, fields: Fields<Source>): Definition {
  return defined("type", header, fields);
}

/** For the fields that one subject adds to another's type. */
export function extension<Source>(name: string, fields: Fields<Source>): Definition {
  return defined("extend type", name, fields);
}

export function interfaceType(name: string, fields: Fields<never>): Definition {
  return declared(`interface ${name}`, ...Object.keys(fields));
}

/** For fields that say the same of everything, because the feature that they are about does not exist here. */
export function constants(values: Record<string, unknown>): Fields<unknown> {
  return mapValues(values, (value) => () => value);
}

type Mutation<Input> = {
  /** The fields of its input and of its payload, less `clientMutationId`. */
  input: string;
  payload?: string;
  /** Returns the payload. A field that is a function is called only if it was asked for. */
  run: (context: GraphQLContext, input: Input) => Promise<object | undefined>;
};

export function mutation<Input>(name: string, { input, payload = "", run }: Mutation<Input>): Definition[] {
  const prefix = name.charAt(0).toUpperCase() + name.slice(1);
  const resolve = async (
    _: unknown,
    context: GraphQLContext,
    args: { input: Input & { clientMutationId?: string } },
  ) => {
    try {
      return { ...(await run(context, args.input)), clientMutationId: args.input.clientMutationId };
    } finally {
      context.forget();
    }
  };
  return [
    `input ${prefix}Input { ${input}, clientMutationId: String }`,
    `type ${prefix}Payload { ${payload} clientMutationId: String }`,
    extension("Mutation", { [`${name}(input: ${prefix}Input!): ${prefix}Payload`]: resolve }),
  ];
}

/** An enum of GitHub's, from a table of what each of its values means here. */
export function enumType(name: string, table: object): Definition {
  return `enum ${name} { ${Object.keys(table).join(" ")} }`;
}

/** GitHub's name for a value of ours, from such a table. */
export function enumValue<Table extends object>(table: Table, ours: unknown): keyof Table | undefined {
  return (Object.keys(table) as (keyof Table)[]).find((name) => table[name] === ours);
}

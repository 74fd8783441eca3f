// How a resource is declared. Its schema, its plan, its import and its page in the manual all come from this.
import type { ApiClient } from "../api-client.ts";

export type Values = Record<string, unknown>;

type TypesByName = { string: string; number: number; bool: boolean; set: string[]; list: string[] };

export type Attribute = {
  type: keyof TypesByName;
  description: string;
  isRequired?: true;
  default?: TypesByName[keyof TypesByName];
  /** The server sets it: when the resource is made, or again at every change. */
  computed?: "once" | "always";
  /** Changing it makes another resource. */
  replaces?: true;
  /** The server reads it in any case, and may spell it its own way. */
  ignoresCase?: true;
  /** The server keeps the spaces around it, which it otherwise drops. */
  isVerbatim?: true;
  isSensitive?: true;
  /** It is sent to the server, and kept in neither the plan nor the state. */
  isWriteOnly?: true;
};

type ValuesOf<Attributes extends Record<string, Attribute>> = {
  [Name in keyof Attributes]:
    | TypesByName[Attributes[Name]["type"]]
    | (Attributes[Name] extends { isRequired: true } | { default: unknown } ? never : null);
};

/** Each step that changes something may return the computed values that it has learnt. */
type Declaration<Attributes, Own> = {
  description: string;
  /** The scopes that the token needs. */
  scopes: string;
  attributes: Attributes;
  /** Each form that an id for importing can take, such as `{repository}:{name}`. The first that is complete is the `id`. */
  ids: string[];
  /** Checks a configuration, in which a value may still be unknown. */
  validate?(config: Values): void;
  /** Values that follow from the others, and so are known in a plan. */
  derive?(values: Own): Partial<Own>;
  /** Nothing if it does not exist. What is left out, such as a secret's value, stays as the state has it. */
  read(api: ApiClient, state: Own): Promise<Partial<Own> | undefined>;
  /** For what takes a request of its own to bring into being. `update` follows. */
  create?(api: ApiClient, wanted: Own): Promise<Partial<Own> | undefined>;
  /** `prior` is absent for a new resource. */
  update?(api: ApiClient, wanted: Own, prior?: Own): Promise<Partial<Own> | undefined>;
  delete(api: ApiClient, state: Own): Promise<unknown>;
  /** Refuses, while planning, if it may not be destroyed. */
  requireDestructible?(state: Own): void;
};

export type Resource = Declaration<Record<string, Attribute>, Values>;

const ID: Attribute = { type: "string", computed: "once", description: "What `import` takes." };

export function resource<const Attributes extends Record<string, Attribute>>(
  declaration: Declaration<Attributes, ValuesOf<Attributes>>,
): Resource {
  return { ...declaration, attributes: { ...declaration.attributes, id: ID } } as unknown as Resource;
}

/** An attribute that is part of what the resource is known by. */
export function key(description: string): Attribute & { type: "string"; isRequired: true } {
  return { type: "string", description, isRequired: true, replaces: true, ignoresCase: true };
}

export const REPOSITORY = key("The repository, as `owner/name`.");

export function flag(description: string, usual = false): Attribute & { type: "bool"; default: boolean } {
  return { type: "bool", description, default: usual };
}

export function isSameName(one: string, other: string): boolean {
  return one.trim().toLowerCase() === other.trim().toLowerCase();
}

export function named<Item extends { name: string }>(items: Item[], name: string): Item | undefined {
  return items.find((item) => isSameName(item.name, name));
}

/** Adds before it removes, so that a list which guards something is never empty on the way. */
export async function converge(
  present: string[],
  wanted: string[],
  change: (name: string, isAdded: boolean) => Promise<unknown>,
): Promise<void> {
  const lacking = (some: string[], others: string[]): string[] => {
    return some.filter((name) => !others.some((other) => isSameName(name, other)));
  };
  for (const name of lacking(wanted, present)) await change(name, true);
  for (const name of lacking(present, wanted)) await change(name, false);
}

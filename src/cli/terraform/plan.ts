// What a resource's state will be, from its configuration and what it is now. No I/O.
import { ExtData } from "@msgpack/msgpack";
import { mapValues } from "../../common/json.ts";
import { idOf } from "./ids.ts";
import type { Attribute, Resource, Values } from "./resource.ts";

/** A value that is known only after the apply. Terraform sends any of MessagePack's extensions for one. */
const UNKNOWN = new ExtData(0, new Uint8Array(1));

export function isUnknown(value: unknown): boolean {
  return [value].flat().some((part) => part instanceof ExtData);
}

/** Exactly the resource's attributes, as a state holds them. */
export function shapedAs({ attributes }: Resource, values: Values): Values {
  return mapValues(attributes, (attribute, name) =>
    attribute.isWriteOnly ? null : (values[name] ?? attribute.default ?? null),
  );
}

/** Whether the server would take the two for the same. */
export function isEquivalent({ type, ignoresCase, isVerbatim }: Attribute, one: unknown, other: unknown): boolean {
  const plain = (value: unknown): unknown => {
    if (typeof value === "string" && !isVerbatim) return ignoresCase ? value.trim().toLowerCase() : value.trim();
    if (!Array.isArray(value)) return value;
    return type === "set" ? new Set(value.map(plain)) : value.map(plain);
  };
  return !isUnknown(one) && !isUnknown(other) && Bun.deepEquals(plain(one), plain(other));
}

export function withDerived(resource: Resource, values: Values): Values {
  const named = resource.ids.flatMap((form) => form.match(/(?<=\{)\w+/g) ?? []);
  const isPending = named.some((name) => isUnknown(values[name]));
  const derived = { ...resource.derive?.(values), id: idOf(resource, values) };
  return { ...values, ...(isPending ? mapValues(derived, () => UNKNOWN) : derived) };
}

/** A plan cannot tell another repository from a new name for the same one, which must not cost it anything. */
export function namesOtherRepository({ attributes: { repository } }: Resource, prior: Values, wanted: Values): boolean {
  if (!repository || prior.repository === null || wanted.repository === null) return false;
  return !isEquivalent(repository, prior.repository, wanted.repository);
}

/** `prior` is null for a new resource, and `config` for one that is to be destroyed. */
export function plan(
  resource: Resource,
  prior: Values | null,
  config: Values | null,
): { state: Values | null; replacing: string[] } {
  if (!config) {
    if (prior) resource.requireDestructible?.(prior);
    return { state: null, replacing: [] };
  }
  const wanted = shapedAs(resource, config);
  const changed: string[] = [];
  const mayMove = prior !== null && namesOtherRepository(resource, prior, wanted);
  for (const [name, attribute] of Object.entries(resource.attributes)) {
    if (attribute.computed) wanted[name] = prior && attribute.computed === "once" && !mayMove ? prior[name] : UNKNOWN;
    // Another spelling of the same value is no change, and Terraform lets a plan keep the old one.
    else if (prior && isEquivalent(attribute, wanted[name], prior[name])) wanted[name] = prior[name];
    else changed.push(name);
  }
  if (prior && changed.length === 0) return { state: prior, replacing: [] };

  const replaces = (name: string): unknown =>
    resource.attributes[name]?.replaces && !(mayMove && name === "repository");
  const replacing = prior ? changed.filter(replaces) : [];
  if (prior && replacing.length > 0) resource.requireDestructible?.(prior);
  return { state: withDerived(resource, wanted), replacing };
}

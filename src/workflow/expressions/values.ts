import { data } from "@actions/expressions";
import { findKey, isObject, type Json, type JsonObject } from "../../common/json.ts";

/**
 * A dictionary that converts a member only when it is read, so a large event payload costs nothing until it is used.
 * It also keeps the keys that the library's own loses, such as "constructor".
 */
class LazyDictionary extends data.Dictionary {
  readonly #converted = new Map<string, data.ExpressionData>();

  constructor(
    readonly json: JsonObject,
    private readonly role?: "contexts" | "env",
  ) {
    super();
  }

  override get(name: string): data.ExpressionData | undefined {
    const key = findKey(this.json, name);
    // Variables that differ in case are different variables, so this is the one context in which case counts.
    const isMiss = key === undefined || (this.role === "env" && key !== name);
    return isMiss ? undefined : this.#member(key);
  }

  override values(): data.ExpressionData[] {
    return Object.keys(this.json).map((key) => this.#member(key));
  }

  // Objects compare by identity, so each member has to be converted once only.
  #member(key: string): data.ExpressionData {
    return this.#converted.getOrInsertComputed(key, () => {
      const json = this.json[key];
      const isEnv = this.role === "contexts" && key === "env" && isObject(json);
      return isEnv ? new LazyDictionary(json, "env") : toData(json);
    });
  }
}

export function toDictionary(contexts: JsonObject): data.Dictionary {
  return new LazyDictionary(contexts, "contexts");
}

export function toData(json: Json | undefined): data.ExpressionData {
  if (typeof json === "string") return new data.StringData(json);
  if (typeof json === "number") return new data.NumberData(json);
  if (typeof json === "boolean") return new data.BooleanData(json);
  if (isObject(json)) return new LazyDictionary(json);
  if (!json) return new data.Null();
  const array = new data.Array();
  for (const item of json) array.add(toData(item));
  return array;
}

export function fromData(value: data.ExpressionData): Json {
  if (value instanceof LazyDictionary) return value.json;
  if (value instanceof data.Array) return value.values().map(fromData);
  return "value" in value ? value.value : null;
}

/** A value as `${{ }}` prints it inside text. */
export function toText(json: Json | undefined): string {
  if (typeof json === "string") return json;
  if (Array.isArray(json)) return "Array";
  return isObject(json) ? "Object" : toData(json).coerceString();
}

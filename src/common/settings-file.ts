import { existsSync, readFileSync } from "node:fs";
import { parse as parseToml } from "@iarna/toml";
import type * as v from "valibot";
import { messageOf, refuse } from "./refusal.ts";
import { validate } from "./validate.ts";
import { quote, suggest } from "./words.ts";

type SettingsSchema = v.ObjectSchema<v.ObjectEntries, undefined>;

/**
 * Reads settings from flags, then `REVIEWOS_*` variables, then a TOML file.
 * `flags` is keyed as the file is, and a flag that was not given is undefined.
 */
export function readSettings<Schema extends SettingsSchema>(
  schema: Schema,
  file: string,
  flags: Record<string, unknown>,
): v.InferOutput<Schema> {
  const names = Object.keys(schema.entries);
  const written = readFile(file);
  const unknown = Object.keys(written).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    refuse("invalid", `${file}: there is no setting named ${quote(unknown)}. ${suggest(unknown, names)}`);
  }
  const chosen = names.map((name) => [name, flags[name] ?? variableFor(name) ?? written[name]]);
  try {
    return validate(schema, Object.fromEntries(chosen));
  } catch (error) {
    return refuse("invalid", `Bad setting, from a flag, a REVIEWOS_ variable or ${file}. ${messageOf(error)}`);
  }
}

/** An empty variable counts as unset. */
function variableFor(name: string): string | undefined {
  return process.env[`REVIEWOS_${name.toUpperCase()}`] || undefined;
}

function readFile(file: string): Record<string, unknown> {
  if (!existsSync(file)) return {};
  try {
    return parseToml(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    return refuse("invalid", `${file} is not valid UTF-8 TOML. ${messageOf(error).trim()}`);
  }
}

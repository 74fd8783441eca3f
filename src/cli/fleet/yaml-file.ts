import type * as v from "valibot";
import { parse } from "yaml";
import { messageOf, refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";

export async function readYamlFile<Schema extends v.GenericSchema>(
  path: string,
  schema: Schema,
): Promise<v.InferOutput<Schema>> {
  const text = await Bun.file(path).text();
  try {
    return validate(schema, parse(text));
  } catch (error) {
    return refuse("invalid", `${path}: ${messageOf(error)}`);
  }
}

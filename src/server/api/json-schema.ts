// An operation's schemas as JSON Schema, for the API's description and for MCP.
import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import type * as v from "valibot";
import { Numeric, Pairs, Words, YesOrNo } from "../../common/fields.ts";
import { AnyObject } from "../../operations/fields.ts";

export type { JsonSchema };

// These also take text, for the sake of queries and forms. A program should send the real type.
// They are known by their parts, which survive being wrapped and copied.
const REAL_TYPES = new Map<unknown, JsonSchema>([
  [Numeric.options, { type: "number" }],
  [YesOrNo.options, { type: "boolean" }],
  [Words.options, { type: "array", items: { type: "string" } }],
  [Pairs.options, { type: "object", additionalProperties: { type: "string" } }],
  [AnyObject.check, { type: "object" }],
]);

export function jsonSchemaOf(schema: v.GenericSchema): JsonSchema {
  const { $schema: _, ...described } = toJsonSchema(schema, {
    errorMode: "ignore",
    target: "draft-2020-12",
    overrideSchema({ valibotSchema }) {
      const { options, check } = valibotSchema as { options?: unknown; check?: unknown };
      return structuredClone(REAL_TYPES.get(options ?? check));
    },
  });
  return joined(described);
}

/** A repository's name and an operation's own fields, as one object. */
function joined({ allOf, ...schema }: JsonSchema): JsonSchema {
  const parts = (allOf ?? []) as JsonSchema[];
  if (parts.length === 0 || !parts.every(({ properties }) => properties)) return { ...schema, allOf };
  return {
    type: "object",
    properties: Object.assign({}, ...parts.map(({ properties }) => properties)),
    required: parts.flatMap(({ required = [] }) => required),
  };
}

export function without(field: string, { properties = {}, required = [], ...schema }: JsonSchema): JsonSchema {
  const { [field]: _, ...others } = properties;
  return { ...schema, properties: others, required: required.filter((name) => name !== field) };
}

import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import type * as v from "valibot";
import { version } from "../../../package.json";
import { OPERATIONS } from "../../operations/all.ts";
import type { Operation } from "../../operations/operation.ts";

const ERROR: JsonSchema = {
  type: "object",
  required: ["error"],
  properties: { error: { type: "object", properties: { code: { type: "string" }, message: { type: "string" } } } },
};

export function describeApi(url: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, group] of Object.entries(OPERATIONS)) {
    for (const [operationId, operation] of Object.entries(group)) {
      const [method = "", path = ""] = operation.route.split(" ");
      paths[path] = { ...paths[path], [method.toLowerCase()]: { operationId, tags: [tag], ...describe(operation) } };
    }
  }
  return {
    openapi: "3.1.0",
    info: { title: "reviewos", version },
    servers: [{ url }],
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    paths,
  };
}

function describe({ route, summary, requires, input, output }: Operation): object {
  const request = route.startsWith("GET")
    ? { parameters: parametersOf(schemaOf(input)) }
    : { requestBody: { required: true, content: asJson(schemaOf(input)) } };
  const responses = {
    200: { description: "Done", content: asJson(schemaOf(output)) },
    default: { description: "Refused", content: asJson(ERROR) },
  };
  return { summary, description: `Requires ${requires}.`, ...request, responses };
}

function schemaOf(schema: v.GenericSchema): JsonSchema {
  const { $schema: _, ...described } = toJsonSchema(schema, { errorMode: "ignore", target: "draft-2020-12" });
  return described;
}

function asJson(schema: JsonSchema): object {
  return { "application/json": { schema } };
}

function parametersOf({ allOf = [], properties = {}, required = [] }: JsonSchema): object[] {
  const own = Object.entries(properties).map(([name, schema]) => {
    return { name, in: "query", required: required.includes(name), schema };
  });
  return [...allOf.flatMap((part) => parametersOf(part as JsonSchema)), ...own];
}

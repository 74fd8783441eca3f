import type * as v from "valibot";
import { version } from "../../../package.json";
import {
  INSTANCE_ABILITIES,
  OWNER_ABILITIES,
  REPOSITORY_ABILITIES,
  type Requirement,
  type WiderRequirement,
} from "../../accounts/abilities.ts";
import { lookUp } from "../../common/json.ts";
import { REFUSAL_STATUS } from "../../common/refusal.ts";
import { OPERATIONS } from "../../operations/all.ts";
import { Download, Upload } from "../../operations/files.ts";
import type { Operation } from "../../operations/operation.ts";
import { type JsonSchema, jsonSchemaOf, without } from "./json-schema.ts";

const ABOUT =
  "Send a token as `Authorization: Bearer`. A GET takes a query string, and a POST takes JSON. What the caller may " +
  "not see answers 404. A list is newest first, and its `next` is the `cursor` of the following page.";

const ERROR: JsonSchema = {
  type: "object",
  required: ["error"],
  properties: {
    error: {
      type: "object",
      required: ["code", "message"],
      properties: { code: { enum: [...Object.keys(REFUSAL_STATUS), "internal"] }, message: { type: "string" } },
    },
  },
};

/** `output` is absent if the answer is only ever bytes. An operation that takes a file has its fields in the query. */
export type Described = Pick<Operation, "summary" | "requires"> & {
  id: string;
  heading: string;
  method: string;
  path: string;
  input: JsonSchema;
  output?: JsonSchema;
  takesFile: boolean;
  givesFile: boolean;
};

type Parts = { class?: unknown; options?: v.GenericSchema[]; entries?: Record<string, v.GenericSchema> };

function isInstanceOf(wanted: unknown): (schema: v.GenericSchema) => boolean {
  return (schema) => (schema as Parts).class === wanted;
}

function alternativesOf(schema: v.GenericSchema): v.GenericSchema[] {
  return (schema as Parts).options ?? [schema];
}

const STANDINGS = { member: "a member", owner: "the owner, or one of its owners", administrator: "an administrator" };

/** An ability as the role and the token's scope that give it. A scope stays as it is. */
function inWords(name: string): string {
  const wider = lookUp<WiderRequirement>({ ...OWNER_ABILITIES, ...INSTANCE_ABILITIES }, name);
  if (wider) return `${STANDINGS[wider.standing]}, with ${wider.scope}:${wider.level}`;
  const own = lookUp<Requirement>(REPOSITORY_ABILITIES, name);
  return own ? `the ${own.role} role${own.scope ? `, with ${own.scope}:${own.level}` : ""}` : name;
}

/** Worked out once, when this module is first asked for. */
export const DESCRIBED: Described[] = describeOperations();

function describeOperations(): Described[] {
  return Object.entries(OPERATIONS).flatMap(([heading, operations]) => {
    return Object.entries(operations).map(([id, { route, summary, ...schemas }]) => {
      const [method = "", path = ""] = route.split(" ");
      const fields = alternativesOf(schemas.input).flatMap((part) => Object.values((part as Parts).entries ?? {}));
      const takesFile = fields.some(isInstanceOf(Upload));
      const input = takesFile ? without("file", jsonSchemaOf(schemas.input)) : jsonSchemaOf(schemas.input);

      const answers = alternativesOf(schemas.output);
      const givesFile = answers.some(isInstanceOf(Download));
      const json = givesFile ? answers.find((answer) => !isInstanceOf(Download)(answer)) : schemas.output;
      const output = json && jsonSchemaOf(json);
      const requires = schemas.requires.replace(/[a-z]+:[a-z-]+/g, inWords);
      return { id, heading, method, path, summary, requires, input, output, takesFile, givesFile };
    });
  });
}

export function describeApi(url: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const each of DESCRIBED) paths[each.path] = { ...paths[each.path], [each.method.toLowerCase()]: entryOf(each) };
  return {
    openapi: "3.1.0",
    info: { title: "reviewos", version, description: ABOUT, license: { name: "MIT", identifier: "MIT" } },
    servers: [{ url }],
    security: [{ token: [] }, {}],
    tags: [...new Set(DESCRIBED.map(({ heading }) => heading))].map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: { Refused: { description: "Refused", content: asJson(ERROR) } },
    },
  };
}

function entryOf({ id, heading, method, summary, requires, input, output, takesFile, givesFile }: Described): object {
  const body = takesFile ? { "application/octet-stream": {} } : asJson(input);
  const answer = { ...(output && asJson(output)), ...(givesFile && { "*/*": {} }) };
  return {
    operationId: id,
    tags: [heading],
    summary,
    description: `Requires ${requires}.`,
    parameters: method === "GET" || takesFile ? parametersOf(input) : undefined,
    requestBody: method === "POST" ? { required: true, content: body } : undefined,
    responses: { 200: { description: "Done", content: answer }, "4XX": { $ref: "#/components/responses/Refused" } },
  };
}

function asJson(schema: JsonSchema): object {
  return { "application/json": { schema } };
}

function parametersOf({ properties = {}, required = [] }: JsonSchema): object[] {
  return Object.entries(properties).map(([name, schema]) => {
    return { name, in: "query", required: required.includes(name), schema };
  });
}

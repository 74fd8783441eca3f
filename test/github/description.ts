// GitHub's own descriptions of its REST API and its webhooks, as checks of JSON.
import Ajv from "ajv";

const load = (name) => Bun.file(Bun.resolveSync(`${name}/generated/api.github.com.json`, import.meta.dir)).json();

const FORMATS = {
  // Finer times break some clients' parsers.
  "date-time": /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)$/,
  uri: (text) => URL.canParse(text),
};

/** OpenAPI 3.0 writes a choice of null in a way of its own. Examples may hold words that look like keywords. */
function asJsonSchema(node, key) {
  if (Array.isArray(node)) return node.map((item) => asJsonSchema(item));
  if (typeof node !== "object" || node === null) return node;
  const isSchema = key !== "properties";
  const entries = Object.entries(node).filter(
    ([name]) => !isSchema || !/^(nullable|examples?|discriminator)$/.test(name),
  );
  // GitHub's own answers fit more than one choice of some.
  const renamed = entries.map(([name, inner]) => [isSchema && name === "oneOf" ? "anyOf" : name, inner]);
  const schema = Object.fromEntries(renamed.map(([name, inner]) => [name, asJsonSchema(inner, isSchema && name)]));
  return isSchema && node.nullable ? { anyOf: [schema, { type: "null" }] } : schema;
}

class Description {
  #ajv = new Ajv({ strict: false, allErrors: true, formats: FORMATS, logger: false, validateSchema: false });
  #checks = new Map();

  constructor(document) {
    this.document = document;
    for (const [name, schema] of Object.entries(document.components.schemas)) {
      this.#ajv.addSchema(this.#convert(schema), name);
    }
  }

  #convert(schema) {
    return asJsonSchema(JSON.parse(JSON.stringify(schema).replaceAll("#/components/schemas/", "")));
  }

  follow(node) {
    const [, ...keys] = node?.$ref?.split("/") ?? [];
    return keys.length > 0 ? keys.reduce((at, key) => at[key], this.document) : node;
  }

  /** Each way in which the value does not fit, in words. */
  faultsOf(schema, value) {
    const check = this.#checks.getOrInsertComputed(schema, () => this.#ajv.compile(this.#convert(schema)));
    const telling = check(value)
      ? []
      : check.errors.filter(({ message }) => !/^must (be null|match a schema)/.test(message));
    const faults = telling.map(({ instancePath, message }) => `${instancePath.replace(/\/\d+/g, "[]")} ${message}`);
    return [...new Set(faults)];
  }
}

const shapeOf = (name) => name.replace(/\{\w+\}/g, "{}").replace(/\/zip$/, "/{}");

export async function restDescription() {
  const description = new Description(await load("@octokit/openapi"));
  const operations = new Map(
    Object.entries(description.document.paths).flatMap(([path, methods]) => {
      return Object.entries(methods).map(([method, each]) => [shapeOf(`${method.toUpperCase()} ${path}`), each]);
    }),
  );
  /** `name` is like `GET /repos/{owner}/{repo}`. */
  return Object.assign(description, { operation: (name) => operations.get(shapeOf(name)) });
}

export async function webhookDescription() {
  const description = new Description(await load("@octokit/openapi-webhooks"));
  const schemaOf = (event, { action }) => {
    const kind = event === "repository_dispatch" ? "sample.collected" : action;
    const name = [event, kind].filter(Boolean).join("-").replaceAll("_", "-");
    return description.document.webhooks[name]?.post.requestBody.content["application/json"].schema;
  };
  return Object.assign(description, { schemaOf });
}

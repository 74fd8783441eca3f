import type { JsonSchema } from "@valibot/to-json-schema";
import type { VNode } from "preact";
import { Code, Empty } from "../components/blocks.tsx";
import { Field } from "../components/form.tsx";
import { Layout } from "../components/layout.tsx";

export type Entry = {
  id: string;
  heading: string;
  method: string;
  path: string;
  summary: string;
  requires: string;
  input: JsonSchema;
  output?: JsonSchema;
  takesFile: boolean;
  givesFile: boolean;
};

export function ApiReferencePage({ url, entries, q }: { url: string; entries: Entry[]; q: string }): VNode {
  const found = entries.filter(({ path, summary }) => `${path} ${summary}`.toLowerCase().includes(q.toLowerCase()));
  const groups = [...Map.groupBy(found, ({ heading }) => heading)].sort(([a], [b]) => a.localeCompare(b));
  return (
    <Layout title="API">
      <div class="heading">
        <h1>API</h1>
        <a class="button" href="/api/openapi.json">
          OpenAPI
        </a>
      </div>
      <p>
        A GET takes a query string, and a POST takes JSON. What you may not see answers 404. A list's <code>next</code>{" "}
        is the <code>cursor</code> of its following page. <a href="/settings/tokens">Create a token</a>, and then:
      </p>
      <Code>{`curl -H "Authorization: Bearer $TOKEN" ${url}/api/user`}</Code>
      <form method="get" class="filters">
        <Field label="Route or summary" name="q" value={q} />
        <button type="submit">Search</button>
      </form>
      {groups.map(([heading, group]) => (
        <section key={heading} class="card folds">
          <header>
            <h2>{heading}</h2>
          </header>
          {group.map((entry) => (
            <Route key={entry.id} entry={entry} isOpen={found.length === 1} />
          ))}
        </section>
      ))}
      {found.length === 0 && (
        <Empty title="No route matches">
          <p>Search for one word, such as "secret".</p>
        </Empty>
      )}
    </Layout>
  );
}

function Route({ entry, isOpen }: { entry: Entry; isOpen: boolean }): VNode {
  const { id, method, path, summary, requires, input, output, takesFile, givesFile } = entry;
  const answers = [output && outline(output), givesFile && "The bytes of a file"];
  return (
    <details id={id} open={isOpen}>
      <summary>
        <code>{`${method} ${path}`}</code> <span class="muted">{summary}</span>
      </summary>
      <p>Requires {requires}.</p>
      <h3>{takesFile ? "Takes a file as application/octet-stream, and in the query" : "Takes"}</h3>
      <Code>{outline(input)}</Code>
      <h3>Returns</h3>
      <Code>{answers.filter(Boolean).join("\n\nor: ")}</Code>
    </details>
  );
}

/** A schema in the notation of TypeScript, which is far shorter to read. */
function outline(schema: JsonSchema, indent = ""): string {
  const { type = "any", properties, required = [], items, additionalProperties: values } = schema;
  const nested = (inner: unknown): string => outline(inner as JsonSchema, indent);
  const choices = "const" in schema ? [schema.const] : schema.enum;
  const alternatives = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map((choice) => JSON.stringify(choice)).join(" | ");
  if (alternatives) return alternatives.map(nested).join(" | ");
  if (items) return `[${nested(items)}]`;
  if (!properties) return values ? `{ [name]: ${nested(values)} }` : String(schema.format ?? type);

  const fields = Object.entries(properties as Record<string, JsonSchema>).map(([name, field]) => {
    const fallback = "default" in field ? ` = ${JSON.stringify(field.default)}` : "";
    const remark = field.description ? `  // ${field.description}` : "";
    const label = required.includes(name) ? name : `${name}?`;
    return `${indent}  ${label}: ${outline(field, `${indent}  `)}${fallback}${remark}\n`;
  });
  return fields.length > 0 ? `{\n${fields.join("")}${indent}}` : "{}";
}

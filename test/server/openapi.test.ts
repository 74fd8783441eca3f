import { expect, test } from "bun:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import { ROUTES } from "../support/routes.ts";
import { sharedInstance } from "../support/scene.ts";

const shared = sharedInstance();
const description = () => shared.instance.anonymous.get("/api/openapi.json");

function operationsOf({ paths }) {
  return Object.entries(paths).flatMap(([path, methods]) => {
    return Object.entries(methods).map(([method, entry]) => ({ route: `${method.toUpperCase()} ${path}`, ...entry }));
  });
}

test("it is valid OpenAPI 3.1, and so is each schema in it", async () => {
  const api = await description();
  expect(await new Validator().validate(api)).toEqual({ valid: true });
  const ajv = new Ajv();
  for (const { route, parameters = [], requestBody, responses } of operationsOf(api)) {
    const parts = [
      ...parameters,
      ...Object.values({ ...requestBody?.content }),
      ...Object.values(responses[200].content),
    ];
    for (const { schema = {} } of parts) expect([route, ajv.validateSchema(schema)]).toEqual([route, true]);
  }
});

test("it has each route once, and leaves out only those of other protocols", async () => {
  const operations = operationsOf(await description());
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
  const otherProtocols =
    /^\/api\/(v3|downloads|graphql|runner|toolkit|identity-token|mcp|docs|openapi\.json|workflow\.schema\.json)(\/|$)/;
  const served = ROUTES.filter(({ path }) => path.startsWith("/api/") && !otherProtocols.test(path));
  const described = operations.map(({ route }) => route).filter((route) => route !== "GET /api/runner/download");
  expect(served.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(described.sort());
});

test("fields have their real types, and files are not called JSON", async () => {
  const { paths } = await description();
  const { schema } = paths["/api/repos/workflow-runs/cancel"].post.requestBody.content["application/json"];
  expect(schema).toMatchObject({
    required: ["owner", "repo", "number"],
    properties: { number: { type: "integer", minimum: 1 }, force: { type: "boolean" } },
  });
  expect(paths["/api/repos/artifacts/download"].get.responses[200].content).toEqual({ "*/*": {} });
  expect(paths["/api/repos/releases/assets"].post.requestBody.content).toEqual({ "application/octet-stream": {} });
  expect(paths["/api/repos/workflow-runs/log"].get.description).toBe("Requires the read role, with actions_logs:read.");
});

function foreignNouns(text) {
  const words = text.replace(/([a-z])([A-Z])/g, "$1 $2").replaceAll("_", " ");
  return words.match(/\b(pipelines?|builds?|agents?|meta[- ]data)\b/gi) ?? [];
}

test("its nouns are workflow, run, runner and metadata", async () => {
  expect(foreignNouns('listBuilds {"agent_id": "/api/pipelines"} meta-data metadata rebuilding')).toHaveLength(4);
  expect(foreignNouns(JSON.stringify(await description()))).toEqual([]);
});

test("it can be browsed and searched with no sign-in, no script and nothing from elsewhere", async () => {
  const visitor = await shared.instance.anonymous.browse();
  const { document } = await visitor.open("/api/docs");
  expect(document.querySelectorAll("main details")).toHaveLength(operationsOf(await description()).length);
  const addresses = [...document.querySelectorAll("[src], [href]")].map((each) => {
    return each.getAttribute("src") ?? each.getAttribute("href");
  });
  expect(addresses.filter((address) => !/^(#|\/[\w-]|\/$)/.test(address))).toEqual([]);

  await visitor.press("Search", { q: "workflow-runs/rerun" });
  expect(visitor.page.document.querySelector("details[open]").textContent).toContain(
    'scope?: "all" | "failed" | "job"',
  );
});

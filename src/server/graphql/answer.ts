// One request, from its text to its answer. As on GitHub, whatever is wrong with a query is told in a 200.
import {
  type DocumentNode,
  execute,
  GraphQLError,
  getOperationAST,
  getVariableValues,
  locatedError,
  MaxIntrospectionDepthRule,
  OverlappingFieldsCanBeMergedRule,
  parse,
  specifiedRules,
  validate,
} from "graphql";
import * as v from "valibot";
import type { Actor } from "../../accounts/actor.ts";
import { parseJson } from "../../common/parse-json.ts";
import { refuse } from "../../common/refusal.ts";
import { validate as validateInput } from "../../common/validate.ts";
import { AnyObject } from "../../operations/fields.ts";
import type { App } from "../../store/app.ts";
import { GraphQLContext } from "./context.ts";
import { formatError, type GitHubError, TypedError, withoutConsequences } from "./errors.ts";
import { MOST_TOKENS, measureQuery } from "./limits.ts";
import { SCHEMA } from "./schema.ts";

// GitHub lets fields of one name differ, and gh relies on that. `measureQuery` limits introspection.
const UNENFORCED = [OverlappingFieldsCanBeMergedRule, MaxIntrospectionDepthRule];
const RULES = specifiedRules.filter((rule) => !UNENFORCED.includes(rule));

const MOST_ERRORS = 20;
const MOST_FIELD_ERRORS = 1000;

const Sent = v.object({
  query: v.string(),
  operationName: v.nullish(v.string()),
  // GitHub's own examples send them as text.
  variables: v.nullish(v.union([AnyObject, v.string()], "must be an object")),
});

type Caller = { app: App; actor: Actor; request: Request };
type Outcome = { data?: unknown; errors?: readonly GraphQLError[] };

export async function answerQuery(caller: Caller, sent: unknown): Promise<{ data?: unknown; errors?: GitHubError[] }> {
  const { data, errors } = await run(caller, sent).catch((error): Outcome => {
    return { errors: [locatedError(error instanceof RangeError ? tooDeep() : error, undefined)] };
  });
  return { data, errors: errors?.slice(0, MOST_FIELD_ERRORS).map((error) => formatError(error, caller.request)) };
}

/** The library reads a query by recursion. */
function tooDeep(): TypedError {
  return new TypedError("MAX_COMPLEXITY_EXCEEDED", "This query is nested too deeply to be read.");
}

async function run({ app, actor }: Caller, sent: unknown): Promise<Outcome> {
  const { query, operationName, variables: given } = validateInput(Sent, sent);
  const variableValues = typeof given === "string" ? readVariables(given) : (given ?? {});
  const document: DocumentNode = parse(query, { maxTokens: MOST_TOKENS });
  const errors = validate(SCHEMA, document, RULES, { maxErrors: MOST_ERRORS });
  if (errors.length > 0) return { errors: withoutConsequences(errors) };

  const operation = getOperationAST(document, operationName || undefined);
  if (!operation) throw new GraphQLError("operationName must name one of the query's operations.");
  const definitions = operation.variableDefinitions ?? [];
  const variables = getVariableValues(SCHEMA, definitions, variableValues, { maxErrors: MOST_ERRORS });
  if (variables.errors) return { errors: variables.errors };

  const context = new GraphQLContext(app, actor, measureQuery(document, operation, variables.coerced));
  const outcome = await Promise.race([
    execute({ schema: SCHEMA, document, operationName: operation.name?.value, variableValues, contextValue: context }),
    context.budget.spent,
  ]);
  if (outcome instanceof TypedError) throw outcome;
  return outcome;
}

function readVariables(text: string): Record<string, unknown> {
  const variables = parseJson(text.trim() || "{}", "variables");
  return v.is(AnyObject, variables) ? variables : refuse("invalid", "variables: must be an object.");
}

// GitHub's errors have a `type`, and clients match that, the path and some of the wording.
import { GraphQLError, type GraphQLFormattedError } from "graphql";
import { describeFailure } from "../http/responses.ts";

export class TypedError extends Error {
  constructor(
    readonly type: string,
    message: string,
  ) {
    super(message);
  }
}

/** `what` follows GitHub's words, as in "a User with the login of 'ada'". */
export function unresolved(what: string): never {
  throw new TypedError("NOT_FOUND", `Could not resolve to ${what}.`);
}

export function unprocessable(message: string): never {
  throw new TypedError("UNPROCESSABLE", message);
}

const TYPES_BY_STATUS: Record<number, string> = {
  401: "FORBIDDEN",
  403: "FORBIDDEN",
  404: "NOT_FOUND",
  410: "NOT_FOUND",
  429: "RATE_LIMITED",
  500: "INTERNAL",
  503: "SERVICE_UNAVAILABLE",
  507: "SERVICE_UNAVAILABLE",
};

const UNKNOWN_FIELD = /^Cannot query field "(\w+)" on type "(\w+)"\./;

export type GitHubError = GraphQLFormattedError & { type?: string };

export function formatError(error: GraphQLError, request: Request): GitHubError {
  const { originalError: cause, path, locations } = error;
  if (cause instanceof TypedError) return { type: cause.type, path, locations, message: cause.message };
  if (cause && !(cause instanceof GraphQLError)) {
    const { status, message } = describeFailure(cause, request);
    return { type: TYPES_BY_STATUS[status] ?? "UNPROCESSABLE", path, locations, message };
  }
  const [matched, fieldName, typeName] = UNKNOWN_FIELD.exec(error.message) ?? [];
  if (!matched) return { path, locations, message: error.message };
  // Another mutation with a similar name would do something else.
  const suggestion = typeName === "Mutation" ? "" : error.message.slice(matched.length);
  const advice = suggestion || " This server is reviewos, which has part of GitHub's schema.";
  const message = `Field '${fieldName}' doesn't exist on type '${typeName}'.${advice}`;
  return { extensions: { code: "undefinedField", typeName, fieldName }, locations, message };
}

/** A field that we lack brings the types of its inputs with it. To name those too would bury the cause. */
export function withoutConsequences(errors: readonly GraphQLError[]): readonly GraphQLError[] {
  const lacksField = errors.some(({ message }) => UNKNOWN_FIELD.test(message));
  return lacksField ? errors.filter(({ message }) => !message.startsWith("Unknown type")) : errors;
}

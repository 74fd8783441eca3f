// A refusal as GitHub words it. Clients match its messages, so ours, which say more, follow in `errors`.
import type { Actor } from "../../accounts/actor.ts";
import type { App } from "../../store/app.ts";
import { describeFailure } from "../http/responses.ts";
import { GitHubRefusal } from "./context.ts";

function usualWords(status: number, request: Request, actor?: Actor): string | undefined {
  const credential = request.headers.get("authorization");
  if (status === 401) return credential ? "Bad credentials" : "Requires authentication";
  // Actions look for this to tell that they are running for a fork.
  if (status === 403 && (actor?.kind === "job" || actor?.kind === "bot"))
    return "Resource not accessible by integration";
  return status === 404 ? "Not Found" : undefined;
}

export function failure(app: App, error: unknown, request: Request, actor?: Actor): Response {
  const { status, message } = error instanceof GitHubRefusal ? error : describeFailure(error, request);
  const usual = error instanceof GitHubRefusal ? undefined : usualWords(status, request, actor);
  const explained = usual || status === 422 ? { errors: [{ code: "custom", message }] } : {};
  const details = error instanceof GitHubRefusal ? error.details : explained;
  // Terminals show only the message, and this one has to say what to grant.
  const words = usual && status === 403 ? `${usual}. ${message}` : usual;
  const body = {
    message: words ?? message,
    ...details,
    documentation_url: `${app.url}/api/v3`,
    status: String(status),
  };
  return Response.json(body, { status });
}

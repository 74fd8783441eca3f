// The runner protocol. Its routes are grouped by the kind of credential that they take.

import { type AnyElysia, Elysia } from "elysia";
import { refuse } from "../../common/refusal.ts";
import { attemptFor } from "../../engine/claims/leases.ts";
import { useRegistrationToken } from "../../fleet/registration.ts";
import { authenticateRunner } from "../../fleet/runners.ts";
import { PROTOCOL_VERSION, VERSION_HEADER } from "../../protocol/messages.ts";
import type { App } from "../../store/app.ts";
import { door, UNPARSED } from "../http/context.ts";
import { credentialOf } from "../http/credentials.ts";
import { errorResponse } from "../http/responses.ts";
import { ATTEMPT_ROUTES } from "./attempts.ts";
import { REPORT_COVERAGE } from "./coverage.ts";
import { FINDING_HELPER_ROUTES } from "./findings.ts";
import { chooseRegistration, REGISTER, RUNNER_ROUTES, SCALER_ROUTES } from "./fleet.ts";
import { HELPER_ROUTES } from "./helpers.ts";
import type { ProtocolRoute } from "./route.ts";
import { SHELL_ROUTES } from "./shells.ts";
import { TEST_HELPER_ROUTES } from "./test-results.ts";
import { RUNNER_TOOLKIT_ROUTES } from "./toolkit.ts";

export function runnersDoor(): AnyElysia {
  const ofAttempts = [
    ...ATTEMPT_ROUTES,
    ...HELPER_ROUTES,
    ...TEST_HELPER_ROUTES,
    ...RUNNER_TOOLKIT_ROUTES,
    ...FINDING_HELPER_ROUTES,
    REPORT_COVERAGE,
    ...SHELL_ROUTES,
  ];
  return new Elysia()
    .use(group(chooseRegistration, [REGISTER]))
    .use(group(authenticateRunner, RUNNER_ROUTES))
    .use(group(useRegistrationToken, SCALER_ROUTES))
    .use(group(attemptFor, ofAttempts));
}

function group<Caller>(
  authenticate: (app: App, credential: string) => Caller,
  routes: ProtocolRoute<Caller>[],
): AnyElysia {
  const plugin = door()
    .onError(({ error, request }) => errorResponse(error, request))
    .onBeforeHandle(({ request }) => requireVersion(request))
    .resolve(({ app, request }) => ({ caller: authenticate(app, credentialOf(request) ?? "") }));
  for (const { name, answer } of routes) {
    plugin.post(
      `/api/runner/${name}`,
      async (context) => {
        const reply = await answer(context, context.caller as Caller);
        return reply instanceof Response ? reply : Response.json(reply ?? {});
      },
      UNPARSED,
    );
  }
  return plugin;
}

function requireVersion(request: Request): void {
  const version = request.headers.get(VERSION_HEADER);
  if (version === String(PROTOCOL_VERSION)) return;
  const spoken = `This server speaks runner protocol ${PROTOCOL_VERSION}, and the ${VERSION_HEADER} header`;
  refuse(
    "upgrade_required",
    `${spoken} ${version ? `says ${version}` : "is missing"}. Use a runner of the same release.`,
  );
}

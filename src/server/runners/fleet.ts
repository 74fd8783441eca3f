// The runner protocol's routes that take a runner's own token, or a pool's registration token.

import { resolve } from "node:path";
import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { SECOND } from "../../common/time.ts";
import { validate } from "../../common/validate.ts";
import { awaitClaim } from "../../engine/claims/claims.ts";
import { takeBack } from "../../engine/claims/take-back.ts";
import { heldJobs, recordDraining, recordLeft, recordReturn } from "../../fleet/lifecycle.ts";
import { chooseQueue } from "../../fleet/queues.ts";
import { enrol, useRegistrationToken } from "../../fleet/registration.ts";
import { authenticateRunner, type Runner, recordProfile, recordSeen, runnerById } from "../../fleet/runners.ts";
import { describeWork, recordPoll, reserve } from "../../fleet/scaling.ts";
import {
  Claim,
  type ClaimReply,
  Enrolment,
  Leave,
  REGISTRATION_TOKEN_PREFIX,
  type Registration,
  Reservation,
  RunnerProfile,
  ScalerPoll,
} from "../../protocol/messages.ts";
import { type App, DATABASE_FILE } from "../../store/app.ts";
import type { HttpContext } from "../http/context.ts";
import { type ProtocolRoute, protocolRoute } from "./route.ts";

type Register = (message: unknown) => Registration;

export const REGISTER: ProtocolRoute<Register> = protocolRoute(
  "register",
  v.unknown(),
  ({ app }, register, message) => {
    const registration = register(message);
    const isUnisolated = validate(RunnerProfile, message).isolation === "host";
    return isUnisolated ? { ...registration, private_file: resolve(app.folder, DATABASE_FILE) } : registration;
  },
);

export const RUNNER_ROUTES: ProtocolRoute<Runner>[] = [
  protocolRoute("claim", Claim, claim),

  protocolRoute("leave", Leave, ({ app }, runner, { stage, hand_back }) => {
    if (stage === "gone") recordLeft(app, runner);
    else recordDraining(app, runner);
    const returned = heldJobs(app.db, runner).filter(({ id }) => hand_back.includes(id));
    takeBack(app, returned);
  }),
];

export const SCALER_ROUTES: ProtocolRoute<ReturnType<typeof useRegistrationToken>>[] = [
  protocolRoute("waiting", ScalerPoll, async ({ app, leaving }, { pool }, poll) => {
    recordPoll(app, chooseQueue(app.db, pool, poll.queue), poll);
    const work = describeWork(app.db, chooseQueue(app.db, pool, poll.queue));
    if (work.version !== poll.version) return work;
    await app.signals.next(["work"], poll.wait_seconds * SECOND, leaving());
    if (leaving().aborted) return work;
    return describeWork(app.db, chooseQueue(app.db, pool, poll.queue));
  }),

  protocolRoute("reserve", Reservation, ({ app }, token, { queue, job, name }) => {
    return reserve(app, token, chooseQueue(app.db, token.pool, queue), job, name);
  }),
];

/** Either kind of token registers, each with its own message. */
export function chooseRegistration(app: App, credential: string): Register {
  if (credential.startsWith(REGISTRATION_TOKEN_PREFIX)) {
    const token = useRegistrationToken(app, credential);
    return (message) => enrol(app, token, validate(Enrolment, message));
  }
  const runner = authenticateRunner(app, credential);
  return (message) => {
    recordProfile(app, runner, validate(RunnerProfile, message));
    return { name: runner.name };
  };
}

async function claim(
  { app, leaving }: HttpContext,
  runner: Runner,
  { wait_seconds, nonce }: Claim,
): Promise<ClaimReply> {
  if (!runner.profile) refuse("conflict", "Register before claiming.");
  recordSeen(app, runner.id);
  recordReturn(app, runner);
  // One that was started for a job has nothing else to wait for.
  const isLastClaim = runner.stopRequestedAt !== null || runner.reservedJobId !== null;
  const changed = new AbortController();
  const stopListening = app.signals.listen(`runner:${runner.id}`, () => changed.abort());
  const options = { runnerId: runner.id, nonce, wait: isLastClaim ? 0 : wait_seconds * SECOND };
  const job = await awaitClaim(app, options, AbortSignal.any([leaving(), changed.signal])).finally(stopListening);
  if (job) return { job };
  const isToldToStop = changed.signal.aborted && Boolean(runnerById(app.db, runner.id)?.stopRequestedAt);
  return isLastClaim || isToldToStop ? { job, stop: true } : { job };
}

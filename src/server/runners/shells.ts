// The runner protocol's routes for shells and kept machines. They take an attempt's credential, also once it has ended.
import { forgetMachine, pollMachine, requireMachine } from "../../engine/shells/keeping.ts";
import { acceptShell, readInput, recordHold, writeOutput } from "../../engine/shells/runner-side.ts";
import { Hold, MachinePoll, MachineRelease, ShellAcceptance, ShellRead, ShellWrite } from "../../protocol/shells.ts";
import { type AttemptRoute, protocolRoute } from "./route.ts";

export const SHELL_ROUTES: AttemptRoute[] = [
  protocolRoute("machine", MachinePoll, ({ app, leaving }, job, { shells }) =>
    pollMachine(app, requireMachine(app.db, job), shells, leaving()),
  ),

  protocolRoute("machine/release", MachineRelease, ({ app }, job, { reason }) =>
    forgetMachine(app, requireMachine(app.db, job), reason),
  ),

  protocolRoute("hold", Hold, ({ app }, job, { reason }) => recordHold(app, job, reason)),

  protocolRoute("shell/accept", ShellAcceptance, ({ app }, job, { shell }) => acceptShell(app, job, shell)),

  protocolRoute("shell/input", ShellRead, ({ app }, job, { shell, from }) => readInput(app, job, shell, from)),

  protocolRoute("shell/output", ShellWrite, ({ app }, job, { shell, ...batch }) => writeOutput(app, job, shell, batch)),
];

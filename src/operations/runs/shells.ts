// Shells on a job's machine.
import * as v from "valibot";
import { Positive, Whole } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { findJob, type Job } from "../../engine/records/jobs.ts";
import { findRun } from "../../engine/records/runs.ts";
import { chooseJob, whyClosed, whyNotAdmitted } from "../../engine/shells/entry.ts";
import { expelIfDue } from "../../engine/shells/expulsion.ts";
import { collectOutput } from "../../engine/shells/one-command.ts";
import { addShell, endShell, readFrames, refuseAsClosed, writeFrames } from "../../engine/shells/open-shells.ts";
import { InputFrames, OutputFrame, ShellId, type ShellRequest, Terminal } from "../../protocol/shells.ts";
import type { OpenShell } from "../../store/process-state.ts";
import { omittable } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { type Auditing, FollowUp } from "../steps.ts";
import { JobSelector, JobSummary, summariseJob } from "./shapes.ts";

const LONGEST_AUDITED_COMMAND = 1000;

const Word = v.pipe(v.string(), v.maxLength(100_000), v.excludes("\0", "must not hold a NUL"));
const TARGET = { number: Positive, job: omittable(JobSelector) };
type Target = { number: number; job?: string | number };

function admit({ app, actor, repository }: RepositoryContext, job: Job): void {
  const objection = whyNotAdmitted(app, actor, repository, job);
  if (objection) refuse("forbidden", objection);
}

function open(context: RepositoryContext & Auditing, target: Target, request: ShellRequest): [OpenShell, Job] {
  const { app, repository } = context;
  const job = chooseJob(app.db, findRun(app.db, repository, target.number), target.job);
  const obstacle = whyClosed(app.db, job);
  if (obstacle) refuse("conflict", obstacle);
  admit(context, job);
  context.addToAudit({ job_name: job.name, command: request.command?.join(" ").slice(0, LONGEST_AUDITED_COMMAND) });
  return [addShell(app, job.id, context.sender, request), job];
}

/** Every request is checked afresh, so whoever loses their access loses the shell too. */
function ownShell(context: RepositoryContext, id: string): OpenShell {
  const { app, actor, repository } = context;
  const shell = app.shells.get(id);
  if (!shell || actor.kind !== "user" || actor.user.id !== shell.user.id) refuseAsClosed();
  const job = findJob(app.db, repository.id, shell.jobId);
  admit(context, job);
  shell.seenAt.person = app.now();
  return shell;
}

export const openShell = repositoryOperation({
  route: "POST /api/repos/workflow-runs/shell",
  summary: "Open a shell in a failed or running job. A running job then no longer counts as passing",
  ability: "workflow:shell",
  audit: "shell.opened",
  input: v.object({
    ...TARGET,
    command: v.optional(v.pipe(v.array(Word), v.minLength(1), v.maxLength(1000))),
    terminal: v.optional(Terminal),
  }),
  output: v.object({ shell: v.string(), job: JobSummary }),
  commit: (context, { command, terminal, ...target }) => {
    const [shell, job] = open(context, target, { command, terminal });
    return { shell: shell.id, job: summariseJob(job) };
  },
});

export const readShell = repositoryOperation({
  route: "GET /api/repos/workflow-runs/shell/output",
  summary: "Read what a shell has printed, from a frame's number on. It waits up to 20 seconds for more",
  ability: "workflow:shell",
  input: v.object({ shell: ShellId, from: v.optional(Whole, 0) }),
  output: v.object({ frames: v.array(OutputFrame) }),
  read: async (context, { shell: id, from }) => {
    const shell = ownShell(context, id);
    const frames = await readFrames(context.app, shell, shell.output, from);
    // The wait may have outlasted the right to read.
    const reason = expelIfDue(context.app, shell);
    return reason ? refuse("forbidden", reason) : { frames };
  },
});

export const writeShell = repositoryOperation({
  route: "POST /api/repos/workflow-runs/shell/input",
  summary: "Type into a shell, resize its terminal or end its input. Send again the frames from `next` on",
  ability: "workflow:shell",
  input: v.object({ shell: ShellId, from: Whole, frames: InputFrames }),
  output: v.object({ next: v.number() }),
  commit: (context, { shell: id, ...batch }) => {
    const shell = ownShell(context, id);
    if (shell.stage === "ended") refuseAsClosed();
    return new FollowUp(() => writeFrames(context.app, shell, shell.input, batch));
  },
});

export const closeShell = repositoryOperation({
  route: "POST /api/repos/workflow-runs/shell/close",
  summary: "Close a shell, and stop what is running in it",
  ability: "workflow:shell",
  audit: "shell.closed",
  input: v.object({ shell: ShellId }),
  output: v.object({}),
  commit: (context, { shell }) => {
    endShell(context.app, ownShell(context, shell), "The shell was closed.");
    return {};
  },
});

export const runInJob = repositoryOperation({
  route: "POST /api/repos/workflow-runs/shell/run",
  summary:
    "Run one command line in a failed job's kept machine, and get the end of what it printed, with secrets masked",
  ability: "workflow:shell",
  audit: "shell.opened",
  input: v.object({
    ...TARGET,
    command: v.pipe(Word, v.nonEmpty()),
    timeout_seconds: v.optional(v.pipe(Positive, v.maxValue(300)), 55),
  }),
  output: v.object({
    status: v.pipe(v.nullable(v.number()), v.description("Null if it was stopped for taking too long.")),
    output: v.string(),
    truncated: v.boolean(),
  }),
  commit: (context, { command, timeout_seconds, ...target }) => {
    const [shell, job] = open(context, target, { command: [command], is_masked: true });
    // An assistant that only wants a look must not cost a job its result.
    if (job.state !== "failed" && !job.plan?.steps?.isHeld) {
      refuse("conflict", "That job is still running, and would no longer count as passing. Wait for it to end.");
    }
    return new FollowUp(() => collectOutput(context.app, shell, timeout_seconds));
  },
});

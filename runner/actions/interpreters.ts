// Python and Ruby are built only for the systems of GitHub's own runners. Elsewhere setup-python and setup-ruby have
// nothing to download, so they are offered the machine's own. They and their forks are known by an output.
import { delimiter, dirname, join } from "node:path";
import { capture, perform } from "../machine/machine.ts";
import { searchPath } from "../steps/environment.ts";
import { imageVariables } from "../steps/image.ts";
import { ExitFailure, runProcess } from "../steps/process.ts";
import type { Invocation, RunningStep } from "../steps/running-step.ts";
import type { LoadedAction } from "./load.ts";
import offerInterpreters from "./offer-interpreters.sh" with { type: "text" };

type Interpreter = "Python" | "Ruby";

const HAS_BUILDS = /^(ubuntu(22|24|26)|macos\d+)$/;
/** Ruby's builds have this path in them, and setup-ruby unpacks them there whatever RUNNER_TOOL_CACHE says. */
const HOSTED_TOOL_CACHE = "/opt/hostedtoolcache";

/** Runs a JavaScript action's process, with what it needs if it sets up one of the two. */
export async function runWithInterpreters(step: RunningStep, action: LoadedAction, call: Invocation): Promise<void> {
  const { outputs } = action.definition;
  if (step.stage === "main" && "python-path" in outputs) return setUpPython(step, call);
  if (step.stage === "main" && "ruby-prefix" in outputs) return setUpRuby(step, call);
  return runProcess(step, call);
}

async function setUpPython(step: RunningStep, call: Invocation): Promise<void> {
  const system = await systemOf(step);
  const withLsbRelease = { ...call, overrides: { PATH: [searchPath(step), ownPath(step, "bin")].join(delimiter) } };
  if (HAS_BUILDS.test(system)) {
    await furnish(step);
    return runProcess(step, withLsbRelease);
  }
  await runOnMachinesOwn(step, withLsbRelease, "Python", system);

  // For `python -m pip`. Installing it takes seconds, so only the chosen Python is given it.
  const chosen = step.outputs["python-path"];
  if (!chosen?.startsWith(ownPath(step, "tools"))) return;
  await capture(step.frame.job.machine, [join(dirname(chosen), "pip"), "--version"], { interrupt: step.cancelled });
}

async function setUpRuby(step: RunningStep, call: Invocation): Promise<void> {
  const { job, state } = step.frame;
  const system = await systemOf(step);
  if (!HAS_BUILDS.test(system)) {
    // The machine's folder of gems is not the job's to write in.
    const gems = ownPath(step, "gems");
    state.env.GEM_HOME ??= gems;
    if (!state.path.includes(join(gems, "bin"))) state.path.unshift(join(gems, "bin"));
    return runOnMachinesOwn(step, call, "Ruby", system);
  }
  if (job.machine.toolCache === HOSTED_TOOL_CACHE || !system.startsWith("ubuntu")) return runProcess(step, call);
  const cause = `Ruby's builds run only from ${HOSTED_TOOL_CACHE}, which the job has to be able to write in.`;
  return explainFailure(step, call, `${cause} Create that folder for the runner's user, or use --isolation sandbox.`);
}

async function runOnMachinesOwn(step: RunningStep, call: Invocation, tool: Interpreter, system: string): Promise<void> {
  const found = await furnish(step, step.frame.job.machine.toolCache, tool);
  const versions = found
    .split("\n")
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .join(", ");
  const none = tool === "Python" ? "no Python 3 with the venv module" : "no Ruby";
  const situation = `There are no builds of ${tool} to download for ${system}. This machine has ${versions || none}.`;
  step.log.write(situation);

  const cache = ownPath(step, "tools");
  const overrides = { ...call.overrides, RUNNER_TOOL_CACHE: cache, AGENT_TOOLSDIRECTORY: cache };
  const add = `"reviewos tools add ${tool.toLowerCase()} VERSION FOLDER"`;
  const fix = `For another version, run the job in an Ubuntu container, or add it on the runner with ${add}.`;
  await explainFailure(step, { ...call, overrides }, `${situation} ${fix}`);
}

function furnish(step: RunningStep, ...offer: [] | [toolCache: string, tool: Interpreter]): Promise<string> {
  const argv = ["sh", "-c", offerInterpreters, "sh", ownPath(step), ...offer];
  return perform(step.frame.job.machine, argv, { interrupt: step.cancelled });
}

function ownPath({ frame }: RunningStep, name = ""): string {
  return join(frame.job.folders.temp, "_interpreters", name);
}

/** As the step sees it. */
async function systemOf({ frame, env }: RunningStep): Promise<string> {
  const seen = { ...(await imageVariables(frame.job.machine)), ...frame.state.env, ...frame.env, ...env };
  return seen.ImageOS ?? "this system";
}

/** One that got as far as adding to the PATH found its version, and failed for a reason of its own. */
async function explainFailure(step: RunningStep, call: Invocation, explanation: string): Promise<void> {
  const pathOf = (): string => step.frame.state.path.join();
  const before = pathOf();
  try {
    await runProcess(step, call);
  } catch (error) {
    const isUnfound = error instanceof ExitFailure && !step.cancelled.aborted && pathOf() === before;
    if (isUnfound) step.log.write(explanation, "error");
    throw error;
  }
}

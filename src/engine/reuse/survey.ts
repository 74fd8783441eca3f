// The part of a job's key that needs git: its files, its actions, and what all of those read.
import { posix } from "node:path";
import {
  type Files,
  type FollowedAction,
  filesAt,
  followActions,
  type Obtain,
  usesOfSteps,
} from "../../actions/nesting.ts";
import { loadFiles } from "../../actions/plugins/read.ts";
import { resolveForRun } from "../../actions/resolve.ts";
import { type Json, type JsonObject, lookUp } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { gitDirectory, requireRepository } from "../../forge/repositories.ts";
import { digestOfFiles } from "../../git/tree-digest.ts";
import { findEntry } from "../../git/trees.ts";
import type { App } from "../../store/app.ts";
import { type ContextPath, pathsReadIn } from "../../workflow/expressions/reads.ts";
import { toText } from "../../workflow/expressions/values.ts";
import { JOB_STAGES } from "../../workflow/hooks.ts";
import { isCheckoutAction } from "../../workflow/references.ts";
import { reusePathspecs } from "../../workflow/reuse-paths.ts";
import type { StepsJob } from "../../workflow/schema/jobs.ts";
import { flattenSteps, type Step, type UsesStep } from "../../workflow/schema/steps.ts";
import { jobScope } from "../advance/contexts.ts";
import type { Graph } from "../advance/graph.ts";
import { pluginsOf } from "../advance/plugins.ts";
import { actionOfJob } from "../attempts/action-requests.ts";
import type { Job } from "../records/jobs.ts";
import { repositoryOfSource } from "../records/source-repositories.ts";
import { pathsMentionedIn, readsAllFiles } from "./mentions.ts";
import { checkoutReads, requireFixedImages } from "./moving-targets.ts";
import { packageScripts, type Script, ScriptReader } from "./scripts.ts";
import { codecovReads, hasStandIn } from "./stand-ins.ts";
import { type SweptFile, sweepFiles } from "./sweep.ts";

export type Survey = {
  /** A git id for each of these inputs, by its name. */
  found: Record<string, string>;
  /** It may repeat itself. */
  reads: ContextPath[];
  /** For what only a file that no command names reads, such as `github.ref`: that file. */
  readers?: Record<string, string>;
  /** Why the job must not even run. */
  fault?: string;
};

type CommitLocation = { directory: string; commit: string };
type Actions = { commits: Record<string, string>; followed: (FollowedAction & CommitLocation)[] };

/** Surveys the jobs of one run. What they share, as the legs of a matrix share nearly everything, is read once. */
export class Surveyor {
  readonly #workspace: CommitLocation;
  readonly #actions = new Map<string, Promise<Actions>>();
  readonly #digests = new Map<string, Promise<string>>();
  readonly #sweeps = new Map<string, Promise<SweptFile[]>>();
  readonly #faults = new Map<string, Promise<string | undefined>>();
  readonly #readers = new Map<string, ScriptReader>();

  constructor(
    private readonly app: App,
    private readonly graph: Graph,
  ) {
    const { run, input } = graph.facts;
    const directory = gitDirectory(app, requireRepository(app.db, run.repositoryId));
    this.#workspace = { directory, commit: input.checkoutSha ?? run.sha };
  }

  /** Refuses, with the reason, a job whose inputs cannot be told. */
  async survey(job: Job): Promise<Survey> {
    const definition = this.graph.definition(job) as StepsJob;
    const uses = usesOfSteps(definition.steps);
    const { commits, followed } = await this.#actions.getOrInsertComputed(`${job.source} ${uses.join(" ")}`, () => {
      return this.#followActions(job, uses);
    });
    const scope = jobScope(this.graph, job);
    const steps = [definition.steps, ...followed.map(stepsOf)].flatMap(flattenSteps).filter((step) => "uses" in step);
    requireFixedImages(definition, steps, scope);

    const paths = job.plan?.steps?.reuse?.paths;
    const fault = paths && (await this.#faults.getOrInsertComputed(JSON.stringify(paths), () => this.#findTypo(paths)));
    if (fault) return { found: {}, reads: [], fault };
    const written = this.#evaluatedOnRunner(job, definition);
    const texts = await this.#texts(job, written, followed);
    const reads = [
      ...pathsReadIn(written),
      ...followed.flatMap(readsOfAction),
      ...checkoutReads(definition, steps, scope),
      ...codecovReads(this.app, job, steps, textsIn(written, "CODECOV_TOKEN"), scope),
      ...texts.flatMap((text) => pathsMentionedIn(text)),
    ];
    const others = await this.#otherFiles(paths, texts);
    const readers: Record<string, string> = {};
    const known = new Set(reads.map((path) => path.join(".")));
    for (const { path, text } of others) {
      for (const read of pathsMentionedIn(text, false).filter((each) => !known.has(each.join(".")))) {
        readers[read.join(".")] ??= path;
        reads.push(read);
      }
    }

    // Git fetches a submodule whether or not it is among the paths.
    const seesAll =
      hasSubmodules(definition, steps) || [...texts, ...others.map(({ text }) => text)].some(readsAllFiles);
    const found = { "the files": await this.#digest(this.#workspace, seesAll ? undefined : paths), ...commits };
    return { found, reads, readers };
  }

  /** A tool that finds its own files would pass for having found none. */
  async #findTypo(paths: string[]): Promise<string | undefined> {
    const { directory, commit } = this.#workspace;
    for (const path of paths.filter((each) => !/^!|[*?[]/.test(each))) {
      const plain = posix.join(".", path).replace(/\/$/, "");
      if (plain === "." || (await findEntry(directory, commit, plain))) continue;
      return `reuse.paths names ${quote(path)}, which is not in the commit. Correct it, or remove it.`;
    }
    return undefined;
  }

  async #otherFiles(paths: string[] | undefined, commands: string[]): Promise<SweptFile[]> {
    const { directory, commit } = this.#workspace;
    const files = await this.#sweeps.getOrInsertComputed(JSON.stringify(paths ?? []), () => {
      return sweepFiles(directory, commit, paths && reusePathspecs(paths)[0]);
    });
    return files.map(({ path, text }) => {
      return { path, text: posix.basename(path) === "package.json" ? packageScripts(text, commands.join("\n")) : text };
    });
  }

  /** Keys such as `if` and `concurrency` decide whether and when the job runs, and have done their work by now. */
  #evaluatedOnRunner(job: Job, { steps, env, defaults, container, services, outputs }: StepsJob): JsonObject {
    const workflow = this.graph.workflow(job.source);
    const inherited = [workflow.env, workflow.defaults];
    return { steps, env, defaults, container, services, outputs, inherited } as JsonObject;
  }

  #digest({ directory, commit }: CommitLocation, paths?: string[]): Promise<string> {
    return this.#digests.getOrInsertComputed(JSON.stringify([commit, paths]), () => {
      return digestOfFiles(directory, commit, paths && reusePathspecs(paths));
    });
  }

  /** The run keeps the first answer for each action, so these are the commits that the job would really get. */
  async #followActions(job: Job, uses: string[]): Promise<Actions> {
    const { app } = this;
    const commits: Actions["commits"] = {};
    const locations = new Map<Files, CommitLocation>();
    const open = (location: CommitLocation, owner?: string): Files => {
      const files = { ...filesAt(location.directory, location.commit), owner };
      locations.set(files, location);
      return files;
    };

    const workspace = open(this.#workspace);
    const beside = uses.some((text) => text.startsWith("$/")) ? open(this.#locationOfWorkflow(job)) : workspace;
    const obtain: Obtain = async (request, _within, path) => {
      if (hasStandIn(app, job, `${request.repository}${path && `/${path}`}@${request.ref}`)) return undefined;
      const { source, sha } = await resolveForRun(app, ...actionOfJob(app, job, { ...request, path }));
      commits[`the action ${source.name}@${request.ref}`] = sha;
      return open(
        { directory: source.directory, commit: sha },
        source.kind === "local" ? source.repository.owner : undefined,
      );
    };
    const followed = await followActions(uses, workspace, obtain, beside);

    for (const { reference, files, definition } of followed) {
      if (
        reference.kind === "workspace" &&
        !definition &&
        !(await files.read(posix.join(".", reference.path, "Dockerfile")))
      ) {
        refuse("conflict", `The action ./${reference.path} is not in the commit at that path.`);
      }
      // The runner is sent the whole of that repository, whatever the job's paths are.
      if (reference.kind === "self" && (files === beside || files === workspace)) {
        commits["the files beside its workflow"] = await this.#digest(locations.get(beside) as CommitLocation);
      }
    }
    return {
      commits,
      followed: followed.map((action) => ({ ...action, ...(locations.get(action.files) as CommitLocation) })),
    };
  }

  #locationOfWorkflow({ source: index }: Job): CommitLocation {
    const source = this.graph.facts.input.sources[index];
    const repository = source && repositoryOfSource(this.app.db, source);
    if (!source || !repository) refuse("gone", "Its workflow's repository no longer exists.");
    return { directory: gitDirectory(this.app, repository), commit: source.sha };
  }

  /** Every script that the job can be seen to run: its own, its actions', its plugins' and the files that they name. */
  async #texts(job: Job, written: JsonObject, followed: Actions["followed"]): Promise<string[]> {
    const matrix = job.plan?.matrix ?? {};
    const fillIn = (text: string): string => {
      return text.replace(/\$\{\{\s*matrix\.([\w-]+)\s*\}\}/g, (_, name) => toText(lookUp(matrix, name)));
    };
    const own = fillIn(
      [written, matrix, this.graph.callOf(job)?.plan?.call?.inputs].flatMap((each) => textsIn(each)).join("\n"),
    );
    const folders = [".", ...textsIn(written, "working-directory").map(fillIn)];
    const hooks = JOB_STAGES.map((stage) => `.reviewos/hooks/${stage}`).join(" ");

    const scripts: (Script & CommitLocation)[] = [
      { ...this.#workspace, text: `${own}\n${hooks}`, folders },
      ...followed.flatMap(({ reference, definition, directory, commit }) => {
        // A published action's bundle holds the whole toolkit, which mentions every variable.
        if (!definition || (reference.kind === "remote" && definition.runs.using !== "composite")) return [];
        const text = textsIn(definition.runs as Json).join("\n");
        return [
          { directory, commit, text, folders: [posix.join(".", reference.path)] },
          { ...this.#workspace, text, folders },
        ];
      }),
    ];
    const plugins = pluginsOf(this.graph, job).flatMap((use) => Object.values(loadFiles(this.app.db, use)));
    const texts = [...scripts.map(({ text }) => text), ...plugins.map(({ content }) => atob(content))];
    for (const [commit, group] of Map.groupBy(scripts, (script) => script.commit)) {
      const reader = this.#readers.getOrInsertComputed(
        commit,
        () => new ScriptReader(group[0]?.directory ?? "", commit),
      );
      texts.push(...(await reader.follow(group)));
    }
    return texts;
  }
}

function stepsOf({ definition }: FollowedAction): Step[] {
  return definition?.runs.using === "composite" ? definition.runs.steps : [];
}

function readsOfAction({ definition }: FollowedAction): ContextPath[] {
  if (!definition) return [];
  const defaults = pathsReadIn(Object.values(definition.inputs).map((input) => input.default ?? ""));
  // That default is how an action asks for its own run's artifacts, and those are traced.
  const others = defaults.filter((path) => path.join(".") !== "github.run_id");
  return [...others, ...pathsReadIn({ runs: definition.runs, outputs: definition.outputs } as Json)];
}

function hasSubmodules({ reviewos }: StepsJob, steps: UsesStep[]): boolean {
  const settings = [reviewos?.checkout, ...steps.filter(({ uses }) => isCheckoutAction(uses)).map((step) => step.with)];
  return /"submodules":(?!"?false)/i.test(JSON.stringify(settings));
}

/** Every text in the value, or only those under a key of this name. */
function textsIn(value: Json | undefined, wanted?: string, key?: string): string[] {
  if (typeof value === "string") return wanted === undefined || key === wanted ? [value] : [];
  return Object.entries(value ?? {}).flatMap(([name, member]) => textsIn(member as Json, wanted, name));
}

import type { JsonObject } from "../../common/json.ts";
import type { Workflow } from "../../workflow/schema/workflow.ts";
import type { Environment } from "../records/environments.ts";
import type { RunSettings } from "../records/run-settings.ts";
import type { Run, RunInput } from "../records/runs.ts";
import type { Roster } from "./roster.ts";

/** A run, or one job of a run, that holds or waits for a concurrency group. */
export type Member = {
  runId: number;
  runNumber: number;
  jobId: number | null;
  rank: number;
  hasStarted: boolean;
  isLeaving: boolean;
};

export type RunEvent = { id: number; name: string; payload: JsonObject; sender: string };

/** All that `advance` knows. */
export type Facts = {
  run: Run;
  input: RunInput;
  /** The definition of each of the input's sources. */
  workflows: (Workflow | undefined)[];
  jobs: Roster;
  /** The members, in order of arrival, of each group that this run or one of its jobs is in. */
  groups: Map<string, Member[]>;
  /** Events that were sent to the run and that no job has taken yet, oldest first. */
  events: RunEvent[];
  github: JsonObject;
  vars: JsonObject;
  settings: RunSettings;
  environments: Environment[];
  /** The names of those that have been deleted since the run, or the first run of its chain of triggers, began. */
  deletedEnvironments: string[];
  /** What has been edited in the database. The rest of the facts are then not to be believed. */
  tampering?: string;
  /** How long a job may stay queued before the question is asked whether anything can take it. */
  longestUnclaimed: number;
  /** By id, the jobs that have been queued for that long and that no runner can take, each with the reason. */
  unclaimable: Map<number, string>;
};

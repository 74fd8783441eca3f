import * as v from "valibot";
import { WorkflowExtensions } from "./extensions.ts";
import { Concurrency, Defaults, Job, Permissions } from "./jobs.ts";
import { dictionary, mapping, type Read, Text, Texts, where } from "./shapes.ts";
import { On } from "./triggers.ts";

const Jobs = where(dictionary(Job), (jobs) => {
  return Object.keys(jobs).length === 0 ? ["there are no jobs", 'Add a job under "jobs".'] : undefined;
});

export const Workflow = mapping({
  name: v.optional(Text),
  description: v.optional(Text),
  "run-name": v.optional(Text),
  on: On,
  env: v.optional(Texts),
  defaults: v.optional(Defaults),
  permissions: v.optional(Permissions),
  concurrency: v.optional(Concurrency),
  reviewos: v.optional(WorkflowExtensions),
  jobs: Jobs,
});

export type Workflow = Read<typeof Workflow>;

/** What a job uploads to add jobs to its run. */
export const Upload = mapping({ jobs: Jobs });
export type Upload = Read<typeof Upload>;

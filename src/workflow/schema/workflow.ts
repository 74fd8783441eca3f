import * as v from "valibot";
import { Concurrency, Defaults, Job, Permissions } from "./jobs.ts";
import { dictionary, mapping, type Read, Text, Texts, where } from "./shapes.ts";
import { On } from "./triggers.ts";

export const Workflow = mapping({
  name: v.optional(Text),
  description: v.optional(Text),
  "run-name": v.optional(Text),
  on: On,
  env: v.optional(Texts),
  defaults: v.optional(Defaults),
  permissions: v.optional(Permissions),
  concurrency: v.optional(Concurrency),
  jobs: where(dictionary(Job), (jobs) => {
    return Object.keys(jobs).length === 0 ? ["the workflow has no jobs", 'Add a job under "jobs".'] : undefined;
  }),
});

export type Workflow = Read<typeof Workflow>;

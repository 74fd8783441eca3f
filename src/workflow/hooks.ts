/** In the order in which they come. */
export const JOB_STAGES = [
  ...["pre-bootstrap", "environment", "pre-checkout", "checkout", "post-checkout", "pre-command"],
  ...["command", "post-command", "pre-artifact", "post-artifact", "pre-exit"],
] as const;
export type JobStage = (typeof JOB_STAGES)[number];

/** These decide whether a job runs and what it runs, so they are not for the code that is being decided about. */
export const MACHINE_STAGES: JobStage[] = ["pre-bootstrap", "checkout", "command"];

export const SHARED_STAGES: JobStage[] = JOB_STAGES.filter((stage) => !MACHINE_STAGES.includes(stage));

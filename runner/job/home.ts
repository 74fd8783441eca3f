import { cp } from "node:fs/promises";
import { messageOf } from "../../src/common/refusal.ts";
import type { Job } from "./job.ts";

/** Copies the operator's files into the job's home. They may hold a mirror's password, so a fork's job has its own set. */
export async function seedHome({ settings, assignment, folders }: Job): Promise<void> {
  const template = assignment.trusted ? settings.home_template : settings.untrusted_home_template;
  if (!template) return;
  try {
    await cp(template, folders.homeOnDisk, { recursive: true, dereference: true });
  } catch (error) {
    throw new Error(`The runner's home template could not be copied. ${messageOf(error)}`);
  }
}

import * as v from "valibot";
import { isoTime } from "../../common/time.ts";
import { CHECK_STATES, type Check, reportedOf } from "../../forge/checks.ts";
import { Time } from "../fields.ts";

export const CheckState = v.picklist(CHECK_STATES);

export const CheckSummary = v.object({
  id: v.number(),
  sha: v.string(),
  name: v.string(),
  origin: v.string(),
  state: CheckState,
  tolerated: v.boolean(),
  description: v.nullable(v.string()),
  summary: v.pipe(v.nullable(v.string()), v.description("Markdown. A job's step summaries, if they were asked for.")),
  url: v.nullable(v.string()),
  updated_at: Time,
});
export type CheckSummary = v.InferOutput<typeof CheckSummary>;

export function summariseCheck({ id, sha, name, origin, state, description, url, ...check }: Check): CheckSummary {
  const summary = [check.summary, reportedOf(check).text].filter(Boolean).join("\n\n") || null;
  const tolerated = check.caveat === "tolerated";
  return { id, sha, name, origin, state, tolerated, description, summary, url, updated_at: isoTime(check.updatedAt) };
}

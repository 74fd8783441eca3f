import * as v from "valibot";
import { Positive } from "../common/fields.ts";
import { Name, omittable } from "./fields.ts";

export const ReportedSha = v.pipe(v.string(), v.regex(/^[\da-f]{7,64}$/i, "must be a commit's id"), v.toLowerCase());

export const ReportedBranch = v.pipe(
  Name,
  v.transform((name) => name.replace(/^refs\/heads\/(?=.)/, "")),
);

/** What a report is about, for `originOfCaller`. A job's token reports on its own run, whatever these say. */
export const SUBJECT_FIELDS = {
  sha: omittable(ReportedSha),
  branch: omittable(ReportedBranch),
  pull: omittable(Positive),
};

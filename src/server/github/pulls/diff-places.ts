// Where in a diff a review comment is to go, as GitHub's API says it.
import * as v from "valibot";
import { Positive } from "../../../common/fields.ts";
import type { Json, JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { validate } from "../../../common/validate.ts";
import { Side } from "../../../operations/issues/fields.ts";
import { showPullDiff } from "../../../operations/pulls/diff.ts";
import { RECORD } from "../../../operations/records.ts";
import { type GitHubContext, objectOf, withoutNulls } from "../context.ts";
import { numberOf } from "../issues/issues.ts";

const Place = v.object({
  path: v.string(),
  position: v.optional(Positive),
  start_side: v.optional(Side),
  subject_type: v.optional(v.picklist(["line", "file"])),
});

/** Returns the comment as our operations take it. */
export async function placeComment(context: GitHubContext, sent: Json): Promise<JsonObject> {
  const comment = withoutNulls(objectOf(sent));
  const { path, body, line, side } = comment;
  const {
    position,
    start_side: startSide,
    subject_type: subject,
    path: file,
  } = validate(Place, {
    path,
    position: comment.position,
    start_side: comment.start_side,
    subject_type: comment.subject_type,
  });
  if (subject === "file") return { path, body };
  if (!line && position) return { path, body, ...(await lineAt(context, file, position)) };
  if (!line) refuse("invalid", `line: is required, unless subject_type is "file".`);
  // A range has one side here. One that starts among the removed lines keeps only its end.
  const isOnOneSide = !startSide || startSide === (side ?? "RIGHT");
  return { path, body, line, side, start_line: isOnOneSide ? comment.start_line : undefined };
}

/** A position counts the lines of the file's patch below its first header, later headers too. */
async function lineAt(context: GitHubContext, path: string, position: number): Promise<JsonObject> {
  const { shown } = (await context.call(showPullDiff, { ...numberOf(context), path }))[RECORD];
  const hunks = shown.find((file) => file.path === path)?.hunks ?? [];
  const rows = hunks.flatMap(({ lines }) => [
    null,
    ...lines.flatMap((line) => (line.lacksNewline ? [line, null] : line)),
  ]);
  const found = rows[position] ?? refuse("invalid", `position: ${position} is not a line of the diff of ${path}.`);
  return found.newLine === null ? { side: "LEFT", line: found.oldLine } : { side: "RIGHT", line: found.newLine };
}

import { isObject, type Json, type JsonObject } from "../../common/json.ts";

/** A file's jobs as they are written, which may be anything. None if `jobs` is not a mapping. */
export function jobsOf(root: Json): JsonObject {
  return isObject(root) && isObject(root.jobs) ? root.jobs : {};
}

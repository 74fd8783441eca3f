// What `container` and `services` ask for.
import { isObject, type Json } from "../common/json.ts";
import { toText } from "./expressions/values.ts";

/** Images whose name is not that of the service in them. */
const OTHER_NAMES = new Map([
  ["postgresql", "postgres"],
  ["mysql-server", "mysql"],
  ["mongo", "mongodb"],
  ["clickhouse-server", "clickhouse"],
]);

/** From the short form or the long one. It is empty when there is to be no container. */
export function imageOf(definition: Json | undefined): string {
  return toText(isObject(definition) ? definition.image : definition)
    .trim()
    .replace(/^docker:\/\//, "");
}

/** postgres:16, postgres:16-alpine and docker.io/library/postgres all mean "postgres". */
export function serviceOf(image: string): string {
  const name = (image.split("@")[0]?.split("/").at(-1)?.split(":")[0] ?? "").toLowerCase();
  return OTHER_NAMES.get(name) ?? name;
}

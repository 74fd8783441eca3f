import { type AnyElysia, Elysia } from "elysia";
import { actionMirrors } from "./action-mirrors.ts";
import { smartHttp } from "./http.ts";
import { largeFiles } from "./lfs.ts";

export function gitDoor(): AnyElysia {
  return new Elysia().use(smartHttp()).use(largeFiles()).use(actionMirrors());
}

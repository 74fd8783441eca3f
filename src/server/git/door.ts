import { type AnyElysia, Elysia } from "elysia";
import type { Serving } from "../http/context.ts";
import { actionMirrors } from "./action-mirrors.ts";
import { smartHttp } from "./http.ts";
import { largeFiles } from "./lfs.ts";

export function gitDoor(serving: Serving): AnyElysia {
  return new Elysia().use(smartHttp(serving)).use(largeFiles(serving)).use(actionMirrors(serving));
}

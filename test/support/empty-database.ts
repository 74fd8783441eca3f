import { join } from "node:path";
import * as store from "../../src/store/empty-database.ts";
import { PROJECT } from "./shell.ts";

export function makeDataFolder(folder) {
  store.makeDataFolder(folder, join(PROJECT, "node_modules/.cache/reviewos"));
}

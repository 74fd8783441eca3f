import { FIRST_FORMAT } from "./0001/index.ts";
import { SECOND_FORMAT } from "./0002/index.ts";

/** In order. A data folder's format version is the number of these that it has had. */
export const MIGRATIONS: string[] = [FIRST_FORMAT, SECOND_FORMAT];

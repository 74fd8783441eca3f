import { isObject, type Json } from "../../common/json.ts";
import { spendEffort } from "../effort.ts";

const MOST_CHARACTERS = 10 * 1024 * 1024;
const DEEPEST_VALUE = 100;
const COST_OF_A_VALUE = 8;

/** What one field's expressions may still produce. A few nested `format` calls would otherwise fill the memory. */
export class Budget {
  #left = MOST_CHARACTERS;

  spend(characters: number): void {
    this.#left -= characters;
    if (this.#left < 0) throw new Error("the result is larger than the limit of 10 MiB");
    spendEffort(characters);
  }

  /** Spends about what the value takes as indented JSON, and stops at the limit without building that text. */
  spendOn(value: Json | undefined, depth = 0): void {
    if (depth > DEEPEST_VALUE) throw new Error(`the value nests deeper than the limit of ${DEEPEST_VALUE} levels`);
    this.spend(COST_OF_A_VALUE + 2 * depth + (typeof value === "string" ? value.length : 0));
    if (Array.isArray(value)) for (const item of value) this.spendOn(item, depth + 1);
    if (!isObject(value)) return;
    for (const [key, member] of Object.entries(value)) {
      this.spend(key.length);
      this.spendOn(member, depth + 1);
    }
  }
}

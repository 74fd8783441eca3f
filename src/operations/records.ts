import * as v from "valibot";

/**
 * Under this key an operation's output holds the records that it was made from, for a door that has shapes of its own,
 * such as GitHub's. It is a symbol, so neither JSON nor the API's description has it.
 */
export const RECORD: unique symbol = Symbol("record");

/** To spread into the schema of such an output. */
export function recordField<Record>(): { [RECORD]: v.GenericSchema<Record> } {
  return { [RECORD]: v.custom<Record>(() => true) };
}

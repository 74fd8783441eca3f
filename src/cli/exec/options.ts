import { Pairs } from "../../common/fields.ts";
import { isObject, type JsonObject } from "../../common/json.ts";
import { messageOf, refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";

export type ExecOptions = {
  event?: string;
  payload?: string;
  job?: string[];
  matrix?: string[];
  input?: string[];
  secret?: string[];
  var?: string[];
  approve?: string[];
  answer?: string[];
  plan?: boolean;
  shellOnFailure?: boolean;
  verbose?: boolean;
  json?: boolean;
  capacity?: string;
  passEnv?: string[];
  isolation?: string;
  homeTemplate?: string;
  shareHome?: boolean;
  toolCache?: string;
  actionsHost?: string;
  actionsOrigin?: string[];
};

export function pairsOf(flag: string, words: string[] = []): Record<string, string> {
  try {
    return validate(Pairs, words);
  } catch {
    return refuse("invalid", `${flag} takes name=value.`);
  }
}

/** A name alone takes its value from the environment, which keeps it out of the shell's history. */
export function secretsOf(words: string[] = []): Record<string, string> {
  const filled = words.map((word) => {
    if (word.includes("=")) return word;
    return `${word}=${process.env[word] ?? refuse("invalid", `--secret ${word} has no value, and $${word} is not set.`)}`;
  });
  return pairsOf("--secret", filled);
}

export async function readPayload(file: string | undefined): Promise<JsonObject> {
  try {
    const payload: unknown = file ? await Bun.file(file).json() : {};
    if (isObject(payload)) return payload;
  } catch (error) {
    refuse("invalid", `Cannot read the payload ${file}: ${messageOf(error)}`);
  }
  return refuse("invalid", `The payload ${file} must hold a JSON object.`);
}

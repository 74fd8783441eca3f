import * as v from "valibot";
import { messageOf } from "../../../common/refusal.ts";
import { type HostApi, unlessDenied } from "./api.ts";

export const Named = v.object({ name: v.string() });

/** Most settings take a token that administers the repository. The rest can move without them. */
export class SettingsReader {
  isWhole = true;

  constructor(
    readonly api: HostApi,
    readonly notes: string[] = [],
  ) {}

  /** What the token may not read is noted, and comes back empty. Any other failure is thrown. */
  guards<Shape extends v.GenericSchema>(
    what: string,
    path: string,
    shape: Shape,
    key?: string,
  ): Promise<v.InferOutput<Shape>[]> {
    return this.api.all(path, shape, key).catch((error) => {
      unlessDenied(error);
      this.isWhole = false;
      this.notes.push(`The ${what} could not be read, and did not come. Import again with an administrator's token.`);
      return [];
    });
  }

  /** For what nothing else has to wait for, so no failure is thrown. */
  list<Shape extends v.GenericSchema>(
    what: string,
    path: string,
    shape: Shape,
    key?: string,
  ): Promise<v.InferOutput<Shape>[]> {
    return this.guards(what, path, shape, key).catch((error) => {
      this.isWhole = false;
      this.api.listener.leftOut(`The ${what}: ${messageOf(error)}`);
      return [];
    });
  }
}

/** For webhooks and the names of secrets, which are only ever added, so a gap in them misleads nobody. */
export function asideFrom({ api, notes }: SettingsReader): SettingsReader {
  return new SettingsReader(api, notes);
}

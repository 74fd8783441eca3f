import { KIB } from "../common/sizes.ts";
import { git } from "./spawn.ts";

/** What a repository's objects take on the disk, whether or not a ref still leads to them. */
export async function bytesOfObjects(directory: string): Promise<number> {
  const counts = await git(directory, ["count-objects", "-v"]);
  return [...counts.matchAll(/^size(?:-pack|-garbage)?: (\d+)$/gm)].reduce(
    (sum, [, kib]) => sum + Number(kib) * KIB,
    0,
  );
}

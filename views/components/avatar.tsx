import type { VNode } from "preact";
import { avatarPath } from "../../src/common/links.ts";

/** It goes beside the name, so it has no words of its own. */
export function Avatar({ name, size = 20 }: { name: string; size?: number }): VNode {
  return <img class="avatar" src={avatarPath(name)} alt="" width={size} height={size} />;
}

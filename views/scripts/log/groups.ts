// A `::group::` can go on through several blocks. Folding it in the first hides the rest of it in the others.
import { logParts, unloadBlock } from "./blocks.ts";

export function applyFolds(): void {
  let isFolded = false;
  for (const part of logParts()) {
    const isGap = part.matches(".gap");
    if (!part.previousElementSibling || isGap) isFolded = false;
    if (isGap) continue;
    if (part.childElementCount > 1) {
      part.firstElementChild?.toggleAttribute("hidden", isFolded);
      isFolded = part.lastElementChild?.matches("[data-unended]:not([open])") ?? false;
    } else if (isFolded) {
      // All of it is in the group. It lets go of its lines, since a group can have any number.
      part.replaceChildren();
    } else if (part.childElementCount === 0) {
      unloadBlock(part);
    }
  }
}

/** Opens the group that a part of the log begins in, if that is folded. */
export function unfoldBefore(part: Element): void {
  let earlier = part.previousElementSibling;
  while (earlier?.matches(".block") && earlier.childElementCount <= 1) earlier = earlier.previousElementSibling;
  earlier?.querySelector("[data-unended]")?.setAttribute("open", "");
}

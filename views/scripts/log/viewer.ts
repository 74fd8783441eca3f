// A job's log on the run's page. It may appear only after the page has been served.
import { keepingScrollPosition } from "../scroll-position.ts";
import { insertBlock, parseBlocks } from "./blocks.ts";
import { goToMatch, offerFinding } from "./find.ts";
import { followTheEnd, offerFollowing, toggleFollowing } from "./following.ts";
import { offerFullScreen, toggleFullScreen } from "./full-screen.ts";
import { offerLineLinks } from "./line-links.ts";
import { arrangeLog, fillNearGaps } from "./loading.ts";

const ACTIONS: Record<string, () => void> = {
  previous: () => goToMatch(-1),
  next: () => goToMatch(1),
  follow: toggleFollowing,
  "full-screen": toggleFullScreen,
};

/** A step's first lines can arrive before the step does. */
let unplaced: HTMLElement[] = [];

export function startLogViewer(): void {
  if (!document.querySelector(".run-body")) return;
  document.addEventListener("log-change", paintExactColours);
  document.addEventListener("click", ({ target }) => {
    const button = (target as Element).closest<HTMLElement>(".log-controls [data-action]");
    ACTIONS[button?.dataset.action ?? ""]?.();
  });
  const onToggle = (): void => {
    keepingScrollPosition(arrangeLog);
    void fillNearGaps();
  };
  document.addEventListener("toggle", coalesced(onToggle), { capture: true });
  for (const event of ["scroll", "resize"]) addEventListener(event, fillNearGaps);
  arrangeLog();
  offerFollowing();
  offerFinding();
  offerFullScreen();
  offerLineLinks();
  void fillNearGaps();
}

export function receiveLines(html: string): void {
  if (!document.querySelector(".run-body")) return;
  unplaced = [...unplaced, ...parseBlocks(html)].filter((block) => !insertBlock(block));
  arrangeLog();
}

export function showNewLines(): void {
  followTheEnd();
  void fillNearGaps();
}

/** Every group that arrives open is also a toggle. */
function coalesced(work: () => void): () => void {
  let frame = 0;
  return () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(work);
  };
}

/** The content security policy lets a script set the styles that it forbids in markup. */
function paintExactColours(): void {
  const spans = document.querySelectorAll<HTMLElement>(".log :is([data-colour], [data-background]):not([style])");
  for (const { style, dataset } of spans) {
    style.color = dataset.colour ?? "";
    style.backgroundColor = dataset.background ?? "";
  }
}

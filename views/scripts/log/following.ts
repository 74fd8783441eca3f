// Keeps the end of a growing log in view, for as long as the reader stays there.
import { focusedField } from "../scroll-position.ts";

const ROOM_BELOW = 48;

let isFollowing = false;
/** By the button, which scrolling does not undo. */
let isPaused = false;
let lastScroll = scrollY;

export function offerFollowing(): void {
  setFollowing(!location.hash && endBelowScreen() + ROOM_BELOW <= 0);
  addEventListener("scroll", () => {
    const isAtEnd = endBelowScreen() <= 1 && endBelowScreen() > -innerHeight;
    if (scrollY < lastScroll) setFollowing(false);
    else if (scrollY > lastScroll) setFollowing(isAtEnd && !isPaused);
    lastScroll = scrollY;
  });
  // Lines that wrap get their real height only once they are on the screen.
  new ResizeObserver(followTheEnd).observe(document.body);
  document.addEventListener("click", ({ target }) => {
    if ((target as Element).closest("main summary")) setFollowing(false);
  });
}

export function toggleFollowing(): void {
  isPaused = isFollowing;
  setFollowing(!isFollowing);
  if (isFollowing) scrollBy({ top: endBelowScreen() + ROOM_BELOW, behavior: "instant" });
  lastScroll = scrollY;
}

export function stopFollowing(): void {
  setFollowing(false);
}

/** To be called after an update, whose own scrolling is not the reader's. */
export function followTheEnd(): void {
  const isBusy = focusedField() !== undefined || getSelection()?.isCollapsed === false;
  const distance = endBelowScreen() + ROOM_BELOW;
  const mustScroll = isFollowing && distance > 0;
  if (mustScroll && !isBusy) scrollBy({ top: distance, behavior: "instant" });
  setFollowing(isFollowing && !(mustScroll && isBusy));
  lastScroll = scrollY;
}

function setFollowing(wanted: boolean): void {
  isFollowing = wanted && !document.querySelector('#log:not([data-growing="true"])');
  const button = document.querySelector('.log-controls [data-action="follow"]');
  const label = isFollowing ? "Pause" : "Follow";
  if (button && button.textContent !== label) button.textContent = label;
}

/** Negative while the end is above the screen's lower edge. A log that has not begun has its end in view. */
function endBelowScreen(): number {
  const started = [...document.querySelectorAll("#log > .step:is([open], .running)")].at(-1);
  return started ? started.getBoundingClientRect().bottom - innerHeight : -ROOM_BELOW;
}

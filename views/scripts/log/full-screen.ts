// The page itself goes full screen, with all but the log hidden, so that there is still only one thing that scrolls.
import { keepingScrollPosition } from "../scroll-position.ts";

const root = document.documentElement;

export function offerFullScreen(): void {
  document.addEventListener("fullscreenchange", () => {
    if (!document.fullscreenElement) showOnlyLog(false);
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && root.matches(".only-log")) toggleFullScreen();
  });
}

export function toggleFullScreen(): void {
  const isEntering = !root.matches(".only-log");
  showOnlyLog(isEntering);
  // A phone's browser may not allow it, and the log then fills the window.
  if (isEntering && document.fullscreenEnabled) void root.requestFullscreen();
  if (!isEntering && document.fullscreenElement) void document.exitFullscreen();
}

function showOnlyLog(isWanted: boolean): void {
  keepingScrollPosition(() => root.classList.toggle("only-log", isWanted));
  const button = document.querySelector('.log-controls [data-action="full-screen"]');
  button?.replaceChildren(isWanted ? "Exit full screen" : "Full screen");
}

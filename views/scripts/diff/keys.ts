// Moving through a diff's files and threads with the keyboard.

const FILES = ".diff-file";
const REMARKS = ".diff :is(details.thread, .annotation, .fix)";

const ACTIONS: Record<string, () => void> = {
  j: () => step(FILES, 1),
  k: () => step(FILES, -1),
  n: () => step(REMARKS, 1),
  p: () => step(REMARKS, -1),
  v: markViewed,
  r: reply,
  "?": () => document.querySelector<HTMLElement>(".diff-keys summary")?.click(),
};

export function enableDiffKeys(): void {
  document.addEventListener("keydown", (event) => {
    const isTyping = (event.target as Element).matches('input:not([type="checkbox"]), textarea, select');
    const action = Object.hasOwn(ACTIONS, event.key) ? ACTIONS[event.key] : undefined;
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey || !document.querySelector(FILES)) return;
    event.preventDefault();
    action();
  });
}

/** Where the reader is: at the focus if that is in view, and otherwise at the first file that is. */
function position(): { element?: Element; isChosen: boolean } {
  const isInView = (element: Element): boolean => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > (document.querySelector(".diff-toolbar")?.clientHeight ?? 0) && top < innerHeight;
  };
  const focused = document.activeElement?.closest(`${FILES}, ${REMARKS}`);
  if (focused && isInView(focused)) return { element: focused, isChosen: true };
  return { element: [...document.querySelectorAll(FILES)].find(isInView), isChosen: false };
}

function step(selector: string, direction: 1 | -1): void {
  const { element, isChosen } = position();
  const all = [...document.querySelectorAll<HTMLElement>(selector)];
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const isAhead = (each: Element): boolean => {
    if (isChosen && element) return (element.compareDocumentPosition(each) & side) !== 0;
    return each.getBoundingClientRect().top * direction > 0;
  };
  const next = direction > 0 ? all.find(isAhead) : all.findLast(isAhead);
  if (next) goTo(next);
  else if (selector === FILES)
    document.querySelector<HTMLElement>(`.diff [rel="${direction > 0 ? "next" : "prev"}"]`)?.click();
}

function goTo(element: HTMLElement): void {
  // A thread can be in a file that is closed.
  element.parentElement?.closest("details")?.setAttribute("open", "");
  const handle = element.querySelector<HTMLElement>(":scope > summary, :scope > details > summary") ?? element;
  if (handle === element) element.tabIndex = -1;
  handle.focus({ preventScroll: true });
  element.scrollIntoView({ behavior: "instant" });
}

function markViewed(): void {
  const file = position().element?.closest<HTMLElement>(FILES);
  const button = file?.querySelector<HTMLElement>(".viewed-toggle button");
  if (!file || !button) return;
  const wasViewed = button.ariaPressed === "true";
  button.click();
  const next = file.nextElementSibling;
  goTo(!wasViewed && next instanceof HTMLElement && next.matches(FILES) ? next : file);
}

function reply(): void {
  const thread = position().element?.closest("details.thread");
  const area = thread?.querySelector<HTMLElement>(":scope > footer textarea");
  for (const fold of [thread, area?.closest("details")]) fold?.setAttribute("open", "");
  area?.focus();
}

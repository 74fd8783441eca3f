// Makes the page match its next drawing, and leaves alone whatever a person is reading or filling in.
//
// `data-kept` marks an element whose children are the script's, and `data-local` one that the server knows nothing of.
// `data-pinned` names the version of what is inside, which is not swapped for another while the page is open.
import { pairUp } from "./pairing.ts";

const FIELDS = 'input:not([type="hidden"]), textarea, select';
/** Set by the script or by the reader, and never taken back by the server. */
const LOCAL_ATTRIBUTES = ["style", "open", "data-stale"];

const toggledByReader = new WeakSet<Element>();

export function noticeToggling(): void {
  document.addEventListener("click", ({ target }) => {
    const section = (target as Element).closest("summary")?.parentElement;
    if (section) toggledByReader.add(section);
  });
}

/** As if the reader had done it, so that no later drawing undoes it. */
export function setOpen(section: HTMLDetailsElement, isOpen: boolean): void {
  toggledByReader.add(section);
  section.open = isOpen;
}

export function patch(present: Node, wanted: Node): void {
  if (present.isEqualNode(wanted)) return;
  if (!(present instanceof Element && wanted instanceof Element)) {
    present.nodeValue = wanted.nodeValue;
    return;
  }
  if (present.getAttribute("data-pinned") !== wanted.getAttribute("data-pinned")) {
    present.setAttribute("data-stale", "");
    return;
  }
  // The version says what the fields were filled from, so it stays as long as they do.
  if (present.matches(`${FIELDS}, [name="_version"]`) && isInUse(present.closest("form") ?? present)) return;
  patchAttributes(present, wanted);
  if (!present.hasAttribute("data-kept")) patchChildren(present, wanted);
}

function patchAttributes(present: Element, wanted: Element): void {
  for (const name of new Set([...present.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (LOCAL_ATTRIBUTES.includes(name) || value === present.getAttribute(name)) continue;
    if (value === null) present.removeAttribute(name);
    else present.setAttribute(name, value);
  }
  if (wanted.hasAttribute("open") && !toggledByReader.has(present)) present.setAttribute("open", "");
}

function patchChildren(present: Element, wanted: Element): void {
  const children = [...present.childNodes].filter((node) => !(node instanceof Element && node.matches("[data-local]")));
  const wantedChildren = [...wanted.childNodes];
  const pairs = pairUp(children, wantedChildren);
  const staying = new Set(pairs.values());
  for (const node of children) if (!staying.has(node)) discard(node);

  let next: ChildNode | null = present.firstChild;
  for (const child of wantedChildren) {
    while (next && !staying.has(next)) next = next.nextSibling;
    const match = pairs.get(child);
    if (match && match === next) next = next.nextSibling;
    else present.insertBefore(match ?? child, next);
    if (!match) continue;
    if (match instanceof Element) match.querySelector(":scope > .withdrawn")?.remove();
    patch(match, child);
  }
}

/** What holds typed text stays, so that the text can be copied, and says that it can no longer be sent. */
function discard(node: ChildNode): void {
  if (!(node instanceof Element) || !fieldsOf(node).some(holdsTypedText)) {
    node.remove();
    return;
  }
  if (node.querySelector(":scope > .withdrawn")) return;
  for (const button of node.querySelectorAll("button")) button.disabled = true;
  const note = document.createElement("p");
  note.className = "notice withdrawn";
  note.role = "status";
  note.dataset.local = "";
  note.textContent = "Somebody has changed this, so it can no longer be sent. What you typed stays until you leave.";
  node.prepend(note);
}

function fieldsOf(element: Element): Element[] {
  return element.matches(FIELDS) ? [element] : [...element.querySelectorAll(FIELDS)];
}

function isInUse(element: Element): boolean {
  return fieldsOf(element).some((field) => field === document.activeElement || isChanged(field));
}

function holdsTypedText(field: Element): boolean {
  return !field.matches('select, [type="checkbox"], [type="radio"]') && isChanged(field);
}

function isChanged(field: Element): boolean {
  if (field instanceof HTMLSelectElement) {
    const initial = [...field.options].findIndex((option) => option.defaultSelected);
    return field.selectedIndex !== Math.max(initial, 0);
  }
  const { value, defaultValue, checked, defaultChecked } = field as HTMLInputElement;
  return field.matches('[type="checkbox"], [type="radio"]') ? checked !== defaultChecked : value !== defaultValue;
}

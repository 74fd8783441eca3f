// @ts-nocheck
// Keeps a live page current. The server says when something changed; the page fetches itself and patches what differs.
const main = document.querySelector("main");
const toggledByReader = new WeakSet();

function patchAttributes(current, wanted) {
  for (const name of new Set([...current.getAttributeNames(), ...wanted.getAttributeNames()])) {
    if (name === "open" && toggledByReader.has(current)) continue;
    const value = wanted.getAttribute(name);
    if (value === null) current.removeAttribute(name);
    else if (value !== current.getAttribute(name)) current.setAttribute(name, value);
  }
}

function patch(current, wanted) {
  if (current.isEqualNode(wanted)) return;
  if (current.nodeName !== wanted.nodeName || current.id !== wanted.id || !(current instanceof Element)) {
    current.replaceWith(wanted);
    return;
  }
  // What is pinned to one version is not swapped for another while it is being read.
  if (current.dataset.pinned && current.dataset.pinned !== wanted.dataset.pinned) {
    current.dataset.stale = "";
    return;
  }
  // What is being typed stays as it is.
  if (current === document.activeElement && current.matches("input")) return;
  patchAttributes(current, wanted);
  const children = [...current.childNodes];
  const wantedChildren = [...wanted.childNodes];
  for (const [index, child] of wantedChildren.entries()) {
    if (children[index]) patch(children[index], child);
    else current.append(child);
  }
  for (const extra of children.slice(wantedChildren.length)) extra.remove();
}

function hasUnsentText() {
  return [...main.querySelectorAll("textarea")].some((area) => area.value !== area.defaultValue);
}

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (hasUnsentText()) return;
  const wasAtEnd = scrollY > 0 && innerHeight + scrollY >= document.body.scrollHeight - 40;
  patch(main, page.querySelector("main"));
  document.title = page.title;
  if (wasAtEnd) scrollTo(0, document.body.scrollHeight);
}

function follow() {
  const changes = new EventSource(location.href);
  let refreshing = Promise.resolve();
  let isQueued = false;
  changes.addEventListener("message", () => {
    if (isQueued) return;
    isQueued = true;
    refreshing = refreshing.then(async () => {
      isQueued = false;
      await refresh().catch(() => {});
      if (!("live" in main.dataset)) changes.close();
    });
  });
  // Browsers allow few connections to one server, so a tab that is out of sight gives its own up.
  document.addEventListener("visibilitychange", () => changes.close(), { once: true });
}

function followIfShown() {
  if ("live" in main.dataset && !document.hidden) follow();
}

export function keepLive(): void {
  document.addEventListener("click", ({ target }) => {
    const section = target.closest("summary")?.parentElement;
    if (section) toggledByReader.add(section);
  });
  document.addEventListener("visibilitychange", followIfShown);
  followIfShown();
}

// Choosing several lines to comment on, by dragging from a + or with Shift, and suggesting a change to them.
import { writeSuggestionBlock } from "../../../src/common/suggestion-block.ts";
import { insertText } from "../markdown-area.ts";
import { inTurn, loadInPlace, moveNewThread } from "./in-place.ts";

export function chooseRanges(): void {
  let pressed: HTMLAnchorElement | null = null;
  document.addEventListener("mousedown", (event) => {
    pressed = (event.target as Element).closest("a.add-comment");
    // Otherwise the link itself would be dragged, or text selected.
    if (pressed) event.preventDefault();
  });
  document.addEventListener("mouseup", ({ target }) => {
    const cell = (target as Element).closest("td");
    const released = (cell?.matches(".text") ? cell : cell?.parentElement)?.querySelector("a.add-comment");
    if (pressed && released instanceof HTMLAnchorElement && released !== pressed) choose(pressed.href, released.href);
    pressed = null;
  });
  document.addEventListener("click", (event) => {
    const target = event.target as Element;
    const link = target.closest<HTMLAnchorElement>("a.add-comment");
    if (link && event.shiftKey) {
      event.preventDefault();
      choose(location.href, link.href);
    }
    if (target.matches("[data-suggest]")) inTurn(async () => suggest());
  });
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.name !== "start_line") return;
    const address = new URL(location.href);
    address.searchParams.set("start", target.value);
    inTurn(async () => void (await loadInPlace(address.href)));
  });
}

/** Two lines that are not on one side of one file are no range, and the second is chosen alone. */
function choose(one: string, other: string): void {
  const [from, address] = [new URL(one).searchParams, new URL(other)];
  const to = address.searchParams;
  if (from.has("line") && ["path", "side"].every((name) => from.get(name) === to.get(name))) {
    const ends = [from.get("start") ?? from.get("line"), from.get("line"), to.get("line")].map(Number);
    to.set("start", String(Math.min(...ends)));
    to.set("line", String(Math.max(...ends)));
  }
  inTurn(() => moveNewThread(address.href));
}

function suggest(): void {
  const form = document.querySelector("#new-thread form");
  const field = (name: string): number => Number(form?.querySelector<HTMLInputElement>(`[name="${name}"]`)?.value);
  const [area, table] = [form?.querySelector("textarea"), form?.closest("table")];
  if (!area || !table) return;
  const rows = [...table.querySelectorAll<HTMLElement>(':scope > tbody > [data-key^="R"]')].filter(({ dataset }) => {
    const line = Number(dataset.key?.slice(1));
    return line <= field("line") && line >= Math.min(field("start_line") || Infinity, field("line"));
  });
  const lines = rows.map((row) => row.querySelector("td:last-child code")?.textContent ?? "");
  insertText(area, `${writeSuggestionBlock(lines)}\n`);
  area.rows = Math.min(area.value.split("\n").length + 1, 20);
}

// Follows the address in `<main data-live>` for as long as there is one.
import { applyDelta } from "../../../src/common/html-delta.ts";
import type { LiveUpdate } from "../../../src/common/live-update.ts";
import { keepingScrollPosition } from "../scroll-position.ts";
import { type ConnectionState, follow } from "./connection.ts";
import { makeOwn } from "./own-drawing.ts";
import { patch } from "./patch.ts";

const STATUS: Record<ConnectionState, string> = {
  connected: "",
  reconnecting: "The server cannot be reached. Trying again…",
  refused: "This page has stopped updating. Reload it to see why.",
};

/** `duringUpdate` makes its changes along with the page's. `afterUpdate` is free to scroll. */
type Hooks = { duringUpdate: (lines: string) => void; afterUpdate: () => void };

export function keepLive({ duringUpdate, afterUpdate }: Hooks): void {
  const main = document.querySelector("main");
  if (!main?.dataset.live) return;
  const drawing = { html: "", version: "" };
  let following: { address?: string; stop: AbortController } | undefined;

  const onUpdate = ({ page, version, lines }: LiveUpdate): void => {
    if (!page && !lines) return;
    keepingScrollPosition(() => {
      if (page) {
        Object.assign(drawing, { html: applyDelta(drawing.html, page), version });
        show(main, drawing.html);
      }
      duringUpdate(lines ?? "");
    });
    afterUpdate();
    connect();
  };
  const connect = (): void => {
    // Browsers allow few connections to one server, so a tab that is out of sight gives its own up.
    const address = document.hidden ? undefined : main.dataset.live;
    if (following?.address === address) return;
    following?.stop.abort();
    following = { address, stop: new AbortController() };
    if (address) void follow(address, { version: () => drawing.version, onUpdate, onState }, following.stop.signal);
  };
  const onState = connectionStatus();
  for (const type of ["visibilitychange", "addresschange"]) document.addEventListener(type, connect);
  connect();
}

function show(main: HTMLElement, html: string): void {
  const drawn = new DOMParser().parseFromString(`<!doctype html>${html}`, "text/html");
  makeOwn(drawn);
  document.title = drawn.title;
  patch(main, drawn.querySelector("main") ?? main);
}

function connectionStatus(): (state: ConnectionState) => void {
  const status = document.body.appendChild(document.createElement("div"));
  status.className = "connection-status";
  status.ariaLive = "polite";
  return (state) => {
    if (status.textContent !== STATUS[state]) status.textContent = STATUS[state];
  };
}

import type { VNode } from "preact";
import type { JobState, RunState } from "../../src/protocol/states.ts";
import { markup } from "../template.ts";

export type State = RunState | JobState;

export const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5z";
const ARC = "M8 1.75a6.25 6.25 0 1 0 6.25 6.25";
const PAUSE = `${RING}M6.4 5.8v4.4M9.6 5.8v4.4`;

const SHAPES: Record<State, string> = {
  succeeded: `${RING}M5.2 8.2l2 2l3.6-4.2`,
  failed: `${RING}M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4`,
  cancelled: `${RING}M3.7 12.3l8.6-8.6`,
  skipped: `${RING}M5.3 8h5.4`,
  queued: `${RING}M8 4.8v3.4l2 1.3`,
  blocked: RING,
  running: ARC,
  cancelling: ARC,
  waiting: PAUSE,
  paused: PAUSE,
};

/** Each state has a shape of its own as well as a colour, and carries its word for those who see neither. */
export function StateIcon({ state }: { state: State }): VNode {
  return markup`<svg class="state-icon ${state}" viewBox="0 0 16 16" role="img">\
<title>${state}</title><path d="${SHAPES[state]}"></path>\
</svg>`;
}

export function StateLabel({ state }: { state: State }): VNode {
  return markup`<span class="state ${state}"><span aria-hidden="true">${StateIcon({ state })}</span>${state}</span>`;
}

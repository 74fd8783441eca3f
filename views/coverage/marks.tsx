// The marks beside lines, in a diff or a file. Each state has a shape and a name as well as a colour.
import type { VNode } from "preact";
import { type CoveredFiles, type LineState, type StateOfLine, statesOf } from "../../src/coverage/lines.ts";
import type { DiffHooks } from "../diff/hooks.ts";

const NAMES: Record<LineState, string> = { covered: "Covered", partial: "Partly covered", uncovered: "Not covered" };

export function CoverageMark({ state }: { state: LineState | undefined }): VNode | null {
  if (!state) return null;
  return <span class="line-coverage" data-coverage={state} role="img" aria-label={NAMES[state]} title={NAMES[state]} />;
}

export function CoverageKey(): VNode {
  return (
    <span class="meta coverage-key">
      {Object.entries(NAMES).map(([state, name]) => (
        <span key={state} data-coverage-key={state}>
          {name.toLowerCase()}
        </span>
      ))}
    </span>
  );
}

/** `files` are as the new side numbers them. */
export function coverageHooks(files: CoveredFiles | undefined): DiffHooks {
  if (!files) return {};
  const states = new Map<string, StateOfLine>();
  return {
    inGutter({ path, side, line }) {
      const file = side === "RIGHT" && files.get(path);
      const state = file && states.getOrInsertComputed(path, () => statesOf(file))(line);
      return state && <CoverageMark state={state} />;
    },
  };
}

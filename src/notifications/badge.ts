// Badges. They are shown on other people's pages, so they need no font or anything else from outside.
import { percent } from "../common/words.ts";
import { lookUpWorkflow } from "../engine/dispatch/workflows.ts";
import type { Run } from "../engine/records/runs.ts";
import type { Repository } from "../forge/repositories.ts";
import { BRANCHES } from "../git/refs.ts";
import type { Db } from "../store/database.ts";

const PADDING = 6;
const LONGEST_LABEL = 60;

/** Roughly, in pixels of Verdana at 11. `textLength` makes any font fit what these add up to. */
const WIDTHS: [RegExp, number][] = [
  [/[ilj.,:;|!']/, 3.3],
  [/[ftrI ()[\]/-]/, 4.4],
  [/[mwMW@%]/, 10.2],
  [/[A-Z]/, 7.6],
];

/** For a repository that is missing, or private, or has not run the workflow. Any difference would tell them apart. */
export const UNKNOWN_BADGE: string = draw("workflow", "unknown", "#6e7380");

/** The latest run that passed or failed on the branch itself. A pull request's run says nothing about it. */
export function badgeOf(db: Db, repository: Repository, workflow: string, branch = repository.defaultBranch): string {
  const run = db.get<Run>(
    `SELECT * FROM runs
     WHERE repositoryId = $id AND branch = $branch AND workflowId = $workflowId AND ref = $ref
       AND state IN ('succeeded', 'failed') AND pullNumber IS NULL
     ORDER BY number DESC LIMIT 1`,
    { id: repository.id, branch, ref: BRANCHES + branch, workflowId: lookUpWorkflow(db, repository.id, workflow)?.id },
  );
  if (!run) return UNKNOWN_BADGE;
  const label = [...run.workflowName.replace(/\p{C}/gu, "")].slice(0, LONGEST_LABEL).join("");
  return run.state === "succeeded" ? draw(label, "passing", "#15773b") : draw(label, "failing", "#c2242c");
}

/** `share` is from 0 to 1, or null if it is not known. */
export function coverageBadge(share: number | null): string {
  if (share === null) return draw("coverage", "unknown", "#6e7380");
  if (share >= 0.8) return draw("coverage", percent(share), "#15773b");
  return draw("coverage", percent(share), share >= 0.5 ? "#8f5a00" : "#c2242c");
}

function widthOf(text: string): number {
  const widths = [...text].map(
    (letter) => WIDTHS.find(([kind]) => kind.test(letter))?.[1] ?? 6.6 * Bun.stringWidth(letter),
  );
  return Math.ceil(widths.reduce((sum, width) => sum + width, 0));
}

function draw(label: string, message: string, colour: string): string {
  const left = widthOf(label) + 2 * PADDING;
  const right = widthOf(message) + 2 * PADDING;
  const name = Bun.escapeHTML(label);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${left + right}" height="20" role="img">
  <title>${name}: ${message}</title>
  <clipPath id="pill"><rect width="${left + right}" height="20" rx="4"/></clipPath>
  <g clip-path="url(#pill)">
    <rect width="${left}" height="20" fill="#3b3f4a"/>
    <rect x="${left}" width="${right}" height="20" fill="${colour}"/>
  </g>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    <text x="${PADDING}" y="14" textLength="${left - 2 * PADDING}">${name}</text>
    <text x="${left + PADDING}" y="14" textLength="${right - 2 * PADDING}">${message}</text>
  </g>
</svg>
`;
}

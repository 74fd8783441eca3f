// Reads an upload of SARIF against the commit that was scanned. This runs off the server's thread.
import { refuse } from "../../../common/refusal.ts";
import { clipped, count, quote, shortSha } from "../../../common/words.ts";
import { knownPathsIn } from "../../../forge/reported-paths.ts";
import { MOST_FIXES, withinLimits } from "../../fixes/edits.ts";
import { readSourceFiles, type SourceFile } from "../../fixes/source-files.ts";
import { MOST_ANALYSES_IN_AN_UPLOAD, MOST_RESULTS } from "../limits.ts";
import type { ScanHeading, ScannedResult, ScannedRule } from "../scans.ts";
import { editsFor } from "./fixes.ts";
import { type Evidence, fingerprintsOf, keysOf } from "./identity.ts";
import { type Checkout, PathFinder } from "./locations.ts";
import { type NamedRun, refuseManyResults, runsIn } from "./logs.ts";
import * as results from "./results.ts";
import type { Replacement, Result, Rule } from "./schema.ts";

export type SarifOptions = Checkout & {
  directory: string;
  sha: string;
  /** Of the files in the upload, for messages. */
  names: string[];
  /** In place of the runs' own. */
  category?: string;
  /** Take a run although none of its paths is a file of the commit, as with a scan of an image. */
  allowsOtherPaths: boolean;
  /** Fixes are worked out only for results in these files. */
  fixablePaths: string[];
};

/** A scan's heading comes first, and then its rules and results. */
export type SarifItem = { scan: ScanHeading } | { rule: ScannedRule } | { result: ScannedResult };

type DraftFix = {
  description: string;
  columnKind?: string | null;
  changes: { path: string; replacements: Replacement[] }[];
};
type Draft = { result: ScannedResult; evidence: Evidence; fix?: DraftFix };
type Gathered = { heading: ScanHeading; name: string; rules: Map<Rule, number>; drafts: Draft[] };

export async function* readSarif(upload: Buffer, options: SarifOptions): AsyncGenerator<SarifItem> {
  const paths = new PathFinder(await knownPathsIn(options.directory, options.sha), options);
  const scans = new Map<string, Gathered>();
  for (const named of runsIn(upload, options.names)) {
    const heading = headingOf(named, options);
    const key = JSON.stringify([heading.tool, heading.category]);
    gather(scans.getOrInsert(key, { heading, name: named.name, rules: new Map(), drafts: [] }), named, paths, options);
    if (scans.size > MOST_ANALYSES_IN_AN_UPLOAD) {
      refuse("too_large", `One upload can have ${MOST_ANALYSES_IN_AN_UPLOAD} tools or categories. Send it in parts.`);
    }
  }
  for (const scan of scans.values()) {
    yield { scan: { ...scan.heading, warning: checkPaths(scan, options) } };
    for (const rule of scan.rules.keys()) yield { rule: results.describeRule(rule) };
    await identify(scan.drafts, options);
    await workOutFixes(scan.drafts, options);
    for (const { result } of scan.drafts) yield { result };
  }
}

function headingOf({ run: { tool, automationDetails } }: NamedRun, { category }: SarifOptions): ScanHeading {
  const { name, version, semanticVersion, guid } = tool.driver;
  // What follows the last slash names one run, and what comes before it all the runs of its kind.
  const stated = (automationDetails?.id ?? "").replace(/\/?[^/]*$/, "");
  return {
    tool: name,
    toolVersion: (semanticVersion ?? version)?.slice(0, 100) ?? null,
    toolGuid: guid?.slice(0, 100) ?? null,
    category: clipped(category ?? stated, 1000),
    suppressed: 0,
    warning: null,
  };
}

function gather(scan: Gathered, named: NamedRun, paths: PathFinder, options: SarifOptions): void {
  const { run } = named;
  const { heading, rules, drafts } = scan;
  const findRule = results.ruleFinder(run);
  const fixable = new Set(options.fixablePaths);
  for (const result of named.results) {
    if (!results.isProblem(result)) continue;
    if (results.isSuppressed(result)) {
      heading.suppressed++;
      continue;
    }
    if (drafts.length === MOST_RESULTS) refuseManyResults(named.name, heading.tool);
    const rule = findRule(result);
    const [location] = result.locations;
    const place = results.placeOf(paths, run, location);
    const message = results.textOf(result.message, run, rule) || rule.id;
    const snippet = location?.physicalLocation?.region?.snippet?.text ?? undefined;
    const evidence = { tool: heading.tool, rule: rule.id, message, snippet, ...fingerprintsOf(result) };
    const details = { rule: rules.getOrInsert(rule, rules.size), message, flows: results.flowsOf(paths, run, result) };
    drafts.push({
      result: { ...place, ...details, ...results.severityOf(result, rule), exactKey: 0, looseKey: 0 },
      evidence,
      fix: fixable.has(place.path) ? draftFix(named, paths, result) : undefined,
    });
  }
}

/** The first of several is the one that the tool prefers. */
function draftFix({ run }: NamedRun, paths: PathFinder, { fixes: [fix] }: Result): DraftFix | undefined {
  if (!fix) return undefined;
  const byPath = Map.groupBy(fix.artifactChanges, ({ artifactLocation }) => paths.find(run, artifactLocation));
  if (![...byPath.keys()].every((found) => found?.isInTree)) return undefined;
  const changes = [...byPath].map(([found, ofFile]) => {
    return { path: found?.path ?? "", replacements: ofFile.flatMap(({ replacements }) => replacements) };
  });
  return { description: results.textOf(fix.description), columnKind: run.columnKind, changes };
}

/** Returns a warning, if some results are about files that the commit does not have. */
function checkPaths({ name, heading, drafts }: Gathered, { sha, allowsOtherPaths }: SarifOptions): string | null {
  const located = drafts.filter(({ result }) => result.path !== "");
  const strays = located.filter(({ result }) => !result.isInTree);
  const example = `such as ${quote(strays[0]?.result.path ?? "")}`;
  const commit = `commit ${shortSha(sha)}`;
  if (strays.length === 0) return null;
  if (strays.length < located.length) {
    return `${count(strays.length, "result")} of ${heading.tool} named a path that is not in ${commit}, ${example}.`;
  }
  const problem = `None of the paths that ${heading.tool} reported, ${example}, matches a file of ${commit}.`;
  if (allowsOtherPaths) return problem;
  const advice =
    "Scan that commit's checkout, and report from the folder in which the scanner ran. For a scan of something else, such as an image, pass --allow-other-paths.";
  return refuse("invalid", `${name} was not recorded. ${problem} ${advice}`);
}

async function identify(drafts: Draft[], { directory, sha }: SarifOptions): Promise<void> {
  const byPath = Map.groupBy(drafts, ({ result }) => (result.isInTree && result.line ? result.path : ""));
  for await (const { path, lines } of readSourceFiles(directory, sha, [...byPath.keys()].filter(Boolean))) {
    for (const { result, evidence } of byPath.get(path) ?? [])
      Object.assign(result, keysOf(evidence, lines, result.line));
    byPath.delete(path);
  }
  for (const { result, evidence } of [...byPath.values()].flat()) Object.assign(result, keysOf(evidence));
}

async function workOutFixes(drafts: Draft[], { directory, sha }: SarifOptions): Promise<void> {
  const fixable = drafts.flatMap(({ result, fix }) => (fix ? { result, fix } : [])).slice(0, MOST_FIXES);
  const wanted = new Set(fixable.flatMap(({ fix }) => fix.changes.map(({ path }) => path)));
  const files = new Map<string, SourceFile>();
  for await (const file of readSourceFiles(directory, sha, [...wanted])) files.set(file.path, file);
  for (const { result, fix } of fixable) {
    const byFile = fix.changes.map(({ path, replacements }) => {
      const file = files.get(path);
      return file && editsFor(file, replacements, fix.columnKind);
    });
    if (!byFile.every((edits) => edits !== undefined)) continue;
    const edits = withinLimits([byFile.flat()], (all) => all).flat();
    if (edits.length > 0) result.fix = { description: fix.description || null, edits };
  }
}

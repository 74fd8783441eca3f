// A repository's coverage: of a branch, with its trend, or of one commit or pull request.
import type { VNode } from "preact";
import { DAY, isoDate } from "../../src/common/time.ts";
import { count, percent } from "../../src/common/words.ts";
import { comparisonOf, linesCovered, NOT_REPORTED, remarksOn, shareOf } from "../../src/coverage/words.ts";
import type { showCoverageTrend } from "../../src/operations/coverage/history.ts";
import type { listFolderCoverage } from "../../src/operations/coverage/reading.ts";
import type { CoverageSummary } from "../../src/operations/coverage/shapes.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Card, Code, Empty, NextPage, useAddress } from "../components/blocks.tsx";
import { Chart, type Column, type Figure, Figures, FigureTable } from "../components/chart.tsx";
import { Field } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { placeAddress, shortRef } from "../repositories/links.ts";
import type { RepositoryHeader } from "../viewer.ts";
import { ChangedFiles } from "./summary.tsx";

type Trend = OutputOf<typeof showCoverageTrend>;

type CoverageProps = {
  header: RepositoryHeader;
  coverage: CoverageSummary | undefined;
  folder: OutputOf<typeof listFolderCoverage> | undefined;
  path: string;
  /** For a branch. `serverUrl` is for its badge. */
  trend?: Trend & { serverUrl: string; isDefault: boolean };
};

const STEPS = `- run: npx c8 --reporter=lcov npm test
- run: reviewos coverage report`;

export function CoveragePage(props: CoverageProps): VNode {
  const { header, coverage, trend } = props;
  const pull = coverage?.pull;
  const diffAddress = pull ? `${header.path}/pull/${pull}/files` : `${header.path}/commit/${coverage?.sha}`;
  return (
    <RepositoryLayout header={header} tab="Coverage" title="Coverage">
      <div class="heading">
        <div class="grow">
          <h1>Coverage</h1>
          <div class="meta">
            {pull && <a href={`${header.path}/pull/${pull}`}>Pull request #{pull}</a>}
            {coverage && (
              <span>
                {trend && `The latest commit of ${trend.branch} with a report: `}
                <a href={`${header.path}/commit/${coverage.sha}`}>
                  <code>{shortRef(coverage.sha)}</code>
                </a>
              </span>
            )}
          </div>
        </div>
        {trend && (
          <form class="filters">
            <Field label="Branch" name="branch" value={trend.branch} suggests="branches" />
            <button type="submit">Show</button>
          </form>
        )}
      </div>
      {coverage?.project ? <Headline coverage={coverage} isOfBranch={Boolean(trend)} /> : <NoCoverage trend={trend} />}
      {trend && trend.days.length > 0 && <TrendChart trend={trend} />}
      {coverage && !trend && coverage.files.length > 0 && (
        <Card title="Changed lines">
          <ChangedFiles files={coverage.files} diffAddress={diffAddress} />
        </Card>
      )}
      {coverage?.project && <Folder {...props} coverage={coverage} />}
      {trend?.latest && <BadgeCard header={header} trend={trend} />}
    </RepositoryLayout>
  );
}

function NoCoverage({ trend }: { trend?: Trend }): VNode {
  if (trend?.latest) {
    const { latest } = trend;
    return (
      <p class="notice">It had {linesCovered(latest)} covered. Its report is no longer kept, or is being made again.</p>
    );
  }
  return (
    <Empty
      title={trend ? `No coverage has been reported on ${trend.branch}` : NOT_REPORTED.slice(0, -1)}
      guide="coverage"
    >
      <p>Have the tests write an LCOV, Cobertura, Clover, JaCoCo or Go report, and add a step that sends it.</p>
      <Code>{STEPS}</Code>
      <p>
        A step that uses <code>codecov/codecov-action</code> without a token reports here as it is.
      </p>
    </Empty>
  );
}

function Headline({ coverage, isOfBranch }: { coverage: CoverageSummary; isOfBranch: boolean }): VNode {
  const { project, patch } = coverage;
  const figures: Figure[] = [];
  if (project) {
    const note = `${linesCovered(project)}${comparisonOf(coverage)}`;
    figures.push({ label: "Project", value: percent(shareOf(project)), note });
  }
  if (project && isOfBranch) {
    figures.push({ label: "Not covered", value: count(project.total - project.covered, "line") });
  } else if (patch) {
    const note = patch.total > 0 ? linesCovered(patch) : "none is measured";
    figures.push({ label: "Changed lines", value: percent(shareOf(patch)), note });
  }
  return (
    <>
      {remarksOn(coverage).map((remark) => (
        <p key={remark} class="notice">
          {remark}
        </p>
      ))}
      <Figures figures={figures} />
    </>
  );
}

/** A day with no report is left empty. */
function TrendChart({ trend: { branch, days } }: { trend: Trend }): VNode {
  const byDate = new Map(days.map((day) => [day.date, 100 * (shareOf(day) ?? 0)]));
  const times = days.map(({ date }) => Date.parse(date));
  const columns: Column[] = [];
  for (let time = Math.min(...times); time <= Math.max(...times); time += DAY) {
    const label = isoDate(time);
    columns.push({ label, values: [byDate.get(label) ?? null] });
  }
  return (
    <Chart
      title={`Lines covered on ${branch}`}
      series={[{ name: "Covered", tone: "success" }]}
      columns={columns}
      unit="number"
      format={(value) => percent(value / 100)}
    />
  );
}

function Folder({
  header,
  folder,
  path,
  coverage: { sha, pull },
}: CoverageProps & { coverage: CoverageSummary }): VNode {
  const addressWith = useAddress();
  const folderAddress = (to: string): string => addressWith({ path: to || undefined, cursor: undefined });
  const fileAddress = (to: string): string => {
    return `${placeAddress(header, "blob", { ref: sha, path: to })}${pull ? `?pull=${pull}` : ""}`;
  };
  const parts = path ? path.split("/") : [];
  const trail = [header.name, ...parts].map((name, depth) => [
    depth > 0 && " / ",
    depth < parts.length ? <a href={folderAddress(parts.slice(0, depth).join("/"))}>{name}</a> : name,
  ]);
  const rows = (folder?.entries ?? []).map((entry) => {
    const isFolder = entry.type === "dir";
    const name = (
      <a href={isFolder ? folderAddress(entry.path) : fileAddress(entry.path)}>
        <code>{entry.path.split("/").at(-1) + (isFolder ? "/" : "")}</code>
      </a>
    );
    const share = (
      <span class="coverage-share" title={linesCovered(entry)}>
        <meter value={entry.covered} max={entry.total} aria-hidden="true" /> {percent(shareOf(entry))}
      </span>
    );
    return [name, share, (entry.total - entry.covered).toLocaleString("en-GB")];
  });
  return (
    <>
      <Card title={trail}>
        <FigureTable
          label="Coverage by file"
          headings={["Name", "Covered", "Not covered"]}
          rows={rows}
          empty="No file in this folder is measured."
        />
      </Card>
      <NextPage cursor={folder?.next ?? null} />
    </>
  );
}

function BadgeCard({ header, trend }: { header: RepositoryHeader; trend: NonNullable<CoverageProps["trend"]> }): VNode {
  const query = trend.isDefault ? "" : `?${new URLSearchParams({ branch: trend.branch })}`;
  const image = `${header.path}/coverage/badge.svg${query}`;
  return (
    <details>
      <summary>Badge</summary>
      <div class="badge-snippet">
        <img src={image} alt={`The coverage of ${trend.branch}`} height="20" loading="lazy" />
        <Code>{`[![Coverage](${trend.serverUrl}${image})](${trend.serverUrl}${header.path}/coverage${query})`}</Code>
      </div>
    </details>
  );
}

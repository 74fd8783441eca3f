import type { VNode } from "preact";
import { encodePath } from "../../src/common/links.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { listRefs } from "../../src/operations/repositories/history.ts";
import { Code, Empty, NextPage } from "../components/blocks.tsx";
import { RepositoryLayout, Tabs } from "../components/layout.tsx";
import { When } from "../components/time.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { ChecksMark } from "./commits.tsx";
import { placeAddress, shortRef } from "./links.ts";

const SECTIONS = [
  { label: "Branches", path: "/branches" },
  { label: "Tags", path: "/tags" },
];

type Listing = OutputOf<typeof listRefs>;
type Setting = { header: RepositoryHeader; kind: "branch" | "tag"; defaultBranch: string };

export function RefsPage({ refs, next, ...setting }: Setting & Listing): VNode {
  const { header, kind } = setting;
  const title = kind === "branch" ? "Branches" : "Tags";
  return (
    <RepositoryLayout header={header} tab="Code" title={title}>
      <h1 class="unseen">{title}</h1>
      <Tabs label="Kind of ref" links={SECTIONS} current={title} base={header.path} />
      {refs.length > 0 ? (
        <ul class="card rows">
          {refs.map((tip) => (
            <RefRow key={tip.name} tip={tip} {...setting} />
          ))}
        </ul>
      ) : (
        <Empty title={`No ${title.toLowerCase()} yet`}>
          <Code>{kind === "branch" ? "git push origin HEAD" : "git tag v1.0.0\ngit push origin v1.0.0"}</Code>
        </Empty>
      )}
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}

function RefRow({ header, kind, defaultBranch, tip }: Setting & { tip: Listing["refs"][number] }): VNode {
  const isDefault = kind === "branch" && tip.name === defaultBranch;
  return (
    <li>
      <ChecksMark state={tip.checks} />
      <div class="grow">
        <a class="title" href={placeAddress(header, "tree", { ref: tip.name })}>
          {tip.name}
        </a>{" "}
        {isDefault && <span class="badge">default</span>}
        <div class="meta">
          <a href={`${header.path}/commit/${tip.sha}`}>
            <code>{shortRef(tip.sha)}</code>
          </a>
          <span>{tip.subject}</span>
          <When time={tip.date} />
        </div>
      </div>
      {kind === "tag" && <ArchiveLinks header={header} name={`refs/tags/${tip.name}`} />}
      {kind === "branch" && !isDefault && (
        <a class="button" href={`${header.path}/compare/${encodePath(`${defaultBranch}...${tip.name}`)}`}>
          Compare
        </a>
      )}
    </li>
  );
}

export function ArchiveLinks({ header, name }: { header: RepositoryHeader; name: string }): VNode {
  return (
    <span class="actions">
      {["zip", "tar.gz"].map((format) => (
        <a key={format} class="button" rel="nofollow" href={`${header.path}/archive/${encodePath(name)}.${format}`}>
          {format}
        </a>
      ))}
    </span>
  );
}

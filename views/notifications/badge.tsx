import type { VNode } from "preact";
import { Code } from "../components/blocks.tsx";

type BadgeProps = { url: string; repositoryPath: string; workflow: { name: string; path: string } };

/** The badge, and the line to paste for it. */
export function BadgeSnippet({ url, repositoryPath, workflow: { name, path } }: BadgeProps): VNode {
  const file = encodeURIComponent(path.split("/").at(-1) ?? "");
  const image = `${repositoryPath}/actions/workflows/${file}/badge.svg`;
  return (
    <details>
      <summary>Status badge</summary>
      <div class="badge-snippet">
        <img src={image} alt={`The status of ${name}`} height="20" loading="lazy" />
        <Code>{`[![${name.replace(/[[\]]/g, "")}](${url}${image})](${url}${repositoryPath}/runs?workflow=${file})`}</Code>
      </div>
    </details>
  );
}

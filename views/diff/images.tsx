import type { VNode } from "preact";
import type { ChangedFile, FileVersion } from "../../src/git/diff.ts";
import { useViewer } from "../viewer.ts";

const IMAGE_ENDING = /\.(png|jpe?g|gif|webp|avif|svg|ico|bmp)$/i;

export function isImage({ path, before, after }: ChangedFile): boolean {
  const areFiles = [before, after].every((version) => !version || version.mode.startsWith("100"));
  return IMAGE_ENDING.test(path) && areFiles && before?.sha !== after?.sha;
}

export function Images({ file: { path, oldPath, before, after } }: { file: ChangedFile }): VNode {
  return (
    <div class="image-pair">
      {before && <Image version={before} path={oldPath} caption={after ? "Before" : "Removed"} kind="removed" />}
      {after && <Image version={after} path={path} caption={before ? "After" : "Added"} kind="added" />}
    </div>
  );
}

type ImageProps = { version: FileVersion; path: string; caption: string; kind: string };

function Image({ version, path, caption, kind }: ImageProps): VNode {
  const address = `${useViewer().repositoryPath}/raw-blob/${version.sha}/image${IMAGE_ENDING.exec(path)?.[0] ?? ""}`;
  return (
    <figure class={kind}>
      <figcaption>{caption}</figcaption>
      <a href={address}>
        <img src={address} alt={`${caption}: ${path}`} loading="lazy" />
      </a>
    </figure>
  );
}

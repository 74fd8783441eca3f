import type { VNode } from "preact";
import type { Templates } from "../../src/forge/issues/templates/read.ts";
import { Code, Empty } from "../components/blocks.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { type RepositoryHeader, useViewer } from "../viewer.ts";

type ChooseProps = Templates & {
  header: RepositoryHeader;
  canManage: boolean;
  /** Why the template that the address names cannot be used. */
  refusal?: string;
};

export function ChooseTemplatePage(props: ChooseProps): VNode {
  const { header, templates, contact_links, blank_issues_enabled, problems, canManage, refusal } = props;
  const { address } = useViewer();
  const formFor = (file?: string): string => {
    const query = new URL(address, "http://localhost").searchParams;
    if (file) query.set("template", file);
    else query.delete("template");
    return `${header.path}/issues/new?${query}`;
  };
  const blankAbout = blank_issues_enabled ? "Start with no template." : "Only for those with write access.";
  const choices = [
    ...templates.map(({ file, name, about }) => ({ name, about, url: formFor(file) })),
    ...(blank_issues_enabled || canManage ? [{ name: "Blank issue", about: blankAbout, url: formFor() }] : []),
    ...contact_links,
  ];
  const others = canManage ? problems.filter(({ message }) => !refusal?.includes(message)) : [];
  return (
    <RepositoryLayout header={header} tab="Issues" title="New issue">
      <h1>New issue</h1>
      {refusal && (
        <section class="stack" role="alert">
          <p class="notice danger">That template cannot be used.</p>
          <Code>{refusal}</Code>
        </section>
      )}
      {choices.length > 0 ? (
        <ul class="card rows">
          {choices.map(({ name, about, url }, place) => (
            <li key={place}>
              <div class="grow">
                <a class="title" href={url} rel={url.startsWith("/") ? undefined : "nofollow noreferrer"}>
                  {name}
                </a>
                <div class="muted">{about}</div>
              </div>
              {!url.startsWith("/") && <span class="badge">{URL.parse(url)?.host || "mail"}</span>}
            </li>
          ))}
        </ul>
      ) : (
        <Empty title="No template to choose" guide="issues">
          <p>This repository takes issues only through a template, and has none that works. Ask a maintainer.</p>
        </Empty>
      )}
      {others.length > 0 && (
        <section class="stack">
          <h2>To fix in the templates</h2>
          <Code>{others.map(({ message }) => message).join("\n\n")}</Code>
        </section>
      )}
    </RepositoryLayout>
  );
}

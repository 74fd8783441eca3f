import { slug } from "github-slugger";
import type { ComponentChildren, VNode } from "preact";
import { Empty, MANUAL } from "../components/blocks.tsx";
import { Field } from "../components/form.tsx";
import { Layout } from "../components/layout.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { ID_PREFIX } from "../markdown/sanitise.ts";

export type ManualSection = { page: string; pageTitle: string; heading: string; excerpt: string };

export function ManualPage({ title, text }: { title: string; text: string }): VNode {
  const resolve = (address: string): string => `${MANUAL}/${address}`;
  return (
    <ManualLayout title={title} q="">
      <Markdown kind="file" text={text} resolveLink={resolve} resolveImage={resolve} />
    </ManualLayout>
  );
}

export function ManualSearchPage({ q, sections }: { q: string; sections: ManualSection[] }): VNode {
  return (
    <ManualLayout title={q} q={q}>
      <h1>In the manual</h1>
      {sections.map(({ page, pageTitle, heading, excerpt }) => (
        <p key={`${page} ${heading}`}>
          <a href={`${MANUAL}/${page}#${anchorOf(heading)}`}>
            {heading === pageTitle ? heading : `${pageTitle}: ${heading}`}
          </a>
          <br />
          <span class="muted">{excerpt.replace(/\]\([^)]*\)|[[`*|]/g, "").slice(0, 200)}</span>
        </p>
      ))}
      {sections.length === 0 && (
        <Empty title="No section has all of those words">
          <p>Try fewer of them.</p>
        </Empty>
      )}
    </ManualLayout>
  );
}

function anchorOf(heading: string): string {
  return ID_PREFIX + slug(heading.replaceAll("`", ""));
}

function ManualLayout({ title, q, children }: { title: string; q: string; children: ComponentChildren }): VNode {
  const trail = (
    <span class="trail">
      <a href={MANUAL}>Manual</a>
    </span>
  );
  return (
    <Layout title={`${title} · Manual`} trail={trail}>
      <search>
        <form method="get" action={MANUAL} class="filters">
          <Field label="Search the manual" name="q" value={q} />
          <button type="submit">Search</button>
        </form>
      </search>
      {children}
    </Layout>
  );
}

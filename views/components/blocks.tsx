import type { ComponentChildren, VNode } from "preact";
import { useCredential, useViewer } from "../viewer.ts";

/** What a page shows when it has nothing to list: what is missing, and what to do next. */
/** No account can be named `-`, so the manual is in nobody's way there. */
export const MANUAL = "/-/manual";

/** `guide` is the name of the manual's page that says how to fill it. */
type EmptyProps = { title: string; guide?: string; children: ComponentChildren };

export function Empty({ title, guide, children }: EmptyProps): VNode {
  return (
    <section class="empty">
      <h2>{title}</h2>
      {children}
      {guide && <a href={`${MANUAL}/${guide}.md`}>Read about it in the manual</a>}
    </section>
  );
}

export function Card({
  title,
  actions,
  children,
}: {
  title: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <section class="card">
      <header>
        <h2>{title}</h2>
        {actions && <div class="actions">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

/** Text to be taken as it is, with a button that copies it. */
export function Code({ children }: { children: string }): VNode {
  return (
    <pre class="code">
      <button type="button" class="copy needs-script" aria-label="Copy" />
      {children}
    </pre>
  );
}

/** A token, key or link that is shown once. */
export function Credential({ children }: { children: string }): VNode {
  useCredential();
  return <Code>{children}</Code>;
}

/** The page's own address, with some of its query changed. Undefined removes a parameter. */
export function useAddress(): (changes: Record<string, string | number | undefined>) => string {
  const { address } = useViewer();
  return (changes) => {
    const url = new URL(address, "http://localhost");
    // A page's number would win over the cursor.
    if ("cursor" in changes) url.searchParams.delete("page");
    for (const [name, value] of Object.entries(changes)) {
      if (value === undefined) url.searchParams.delete(name);
      else url.searchParams.set(name, String(value));
    }
    return url.pathname + url.search;
  };
}

export function NextPage({ cursor }: { cursor: string | null }): VNode | null {
  const addressWith = useAddress();
  if (cursor === null) return null;
  return (
    <p>
      <a class="button" rel="next" href={addressWith({ cursor })}>
        Older
      </a>
    </p>
  );
}

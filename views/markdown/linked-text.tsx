import type { VNode } from "preact";
import { splitAtReferences } from "./references.ts";

type LinkedTextProps = {
  text: string;
  repositoryPath: string;
  /** Where the words between the references lead, for text that is a link itself. */
  href?: string;
};

/** Plain text, such as a commit's message, in which `#12`, `@name` and a commit's id are links. */
export function LinkedText({ text, repositoryPath, href }: LinkedTextProps): VNode {
  const parts = splitAtReferences(text, repositoryPath).filter(Boolean);
  return (
    <>
      {parts.map((part, index) => {
        if (typeof part === "string" && !href) return part;
        const link = typeof part === "string" ? { text: part, href, className: "title" } : part;
        return (
          <a key={index} class={link.className} href={link.href}>
            {link.text}
          </a>
        );
      })}
    </>
  );
}

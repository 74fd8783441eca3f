// What needs the viewer, at the top of the home page.
import type { ComponentChildren, VNode } from "preact";
import type { showAttention } from "../../src/operations/notifications/attention.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Card } from "../components/blocks.tsx";
import { When } from "../components/time.tsx";
import { ChecksMark } from "../repositories/commits.tsx";

export type Attention = OutputOf<typeof showAttention>;

export function NeedsYou({ reviews, gates, pulls }: Attention): VNode | null {
  if (reviews.length + gates.length + pulls.length === 0) return null;
  return (
    <>
      <Section title="Reviews asked of you" items={reviews} detail={(pull) => <span>by {pull.author}</span>} />
      <Section title="Waiting for your approval" items={gates} />
      <Section title="Your pull requests" items={pulls} detail={standingOf} />
    </>
  );
}

type Item = Attention["gates"][number] & { number?: number };

type SectionProps<Each> = { title: string; items: Each[]; detail?: (item: Each) => ComponentChildren };

function Section<Each extends Item>({ title, items, detail }: SectionProps<Each>): VNode | null {
  if (items.length === 0) return null;
  return (
    <Card title={title}>
      <ul class="rows">
        {items.map((item) => (
          <li key={item.url}>
            <div class="grow">
              <a class="title" href={item.url.slice(new URL(item.url).origin.length)}>
                {item.title}
              </a>
              <div class="meta">
                <span>{item.number ? `${item.repository}#${item.number}` : item.repository}</span>
                <When time={item.updated_at} />
                {detail?.(item)}
              </div>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function standingOf({ draft, checks, review, obstacles }: Attention["pulls"][number]): VNode {
  return (
    <>
      <ChecksMark state={checks} />
      {review === "approved" && <span class="badge success">approved</span>}
      {review === "changes_requested" && <span class="badge error">changes requested</span>}
      {draft ? <span class="badge">draft</span> : <span>{obstacles[0]}</span>}
    </>
  );
}

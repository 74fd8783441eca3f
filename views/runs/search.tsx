import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import { Card, useAddress } from "../components/blocks.tsx";
import { lineAddress, type ShownRun, type ShownSearch } from "./shown.ts";

export function SearchForm({ run, q }: { run: ShownRun; q?: string }): VNode {
  return (
    <search>
      <form method="get" class="field">
        {run.attempt < run.attempts && <input type="hidden" name="attempt" value={run.attempt} />}
        <input type="search" name="q" value={q} placeholder="Search the logs" aria-label="Search the logs" />
        <button type="submit">Search</button>
      </form>
    </search>
  );
}

export function SearchResults({
  run,
  search: { q, matches, truncated },
}: {
  run: ShownRun;
  search: ShownSearch;
}): VNode {
  const runPath = new URL(run.url).pathname;
  const title = `${truncated ? "The first " : ""}${count(matches.length, "line")} with "${q}"`;
  const close = <a href={useAddress()({ q: undefined })}>Close</a>;
  return (
    <Card title={title} actions={close}>
      <div class="log matches">
        {[...Map.groupBy(matches, ({ job }) => job)].map(([job, lines]) => (
          <section key={job}>
            <h3 class="note">{run.jobs.find(({ id }) => id === job)?.name}</h3>
            {lines.map(({ line, text }) => (
              <div key={line} class="line">
                <a href={lineAddress({ runPath, attempt: run.attempt, job }, line)}>{line}</a>
                <span>{marked(text, q.trim())}</span>
              </div>
            ))}
          </section>
        ))}
        {matches.length === 0 && <p class="note">No job has printed that. Try fewer words.</p>}
      </div>
    </Card>
  );
}

function marked(text: string, wanted: string): (string | VNode)[] {
  const parts = text.split(new RegExp(`(${RegExp.escape(wanted)})`, "i"));
  return parts.map((part, index) => (index % 2 === 0 ? part : <mark key={index}>{part}</mark>));
}

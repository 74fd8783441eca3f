import type { VNode } from "preact";
import type { WatchLevel } from "../../src/forge/watching.ts";
import { choicesOf, Form, Select, Submit } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

const LEVELS: Record<WatchLevel, string> = {
  all: "Every issue, pull request and comment",
  new: "What is new, and what I take part in",
  participating: "Only what I take part in",
  ignore: "Nothing, not even mentions",
};

export function WatchPage({ header, level }: { header: RepositoryHeader; level: WatchLevel }): VNode {
  return (
    <RepositoryLayout header={header} tab="Code" title="Watch" width="narrow">
      <h1>Watch {header.name}</h1>
      <Form name="watch" class="card fields">
        <Select
          label="Tell me of"
          name="level"
          value={level}
          options={choicesOf(LEVELS)}
          hint="New means issues and pull requests, and forks' runs that you can approve. You take part by writing, or by being assigned, mentioned or asked for a review."
        />
        <Submit>Save</Submit>
      </Form>
      <p class="muted">
        It all goes to your <a href="/inbox">inbox</a>. Runs have <a href={`${header.path}/notifications`}>rules</a> of
        their own.
      </p>
    </RepositoryLayout>
  );
}

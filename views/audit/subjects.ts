// What the fields in an audit sentence are shown as, and where they lead.
import type { AuditEntrySummary } from "../../src/operations/accounts/audit.ts";

export type Subject = { text: string; href?: string };

/** A field of the detail as text, if it was recorded. */
function read({ detail }: AuditEntrySummary, field: string): string | undefined {
  return [detail[field]].flat().join(", ") || undefined;
}

/** Undefined if it was not recorded. Nothing in a deleted repository has a link. */
export function subjectOf(entry: AuditEntrySummary, name: string): Subject | undefined {
  const { repository, repository_now: current } = entry;
  const inRepository = (path: string): string | undefined => (current ? `/${current}${path}` : undefined);
  const from = (field: string, show: (text: string, segment: string) => Subject): Subject | undefined => {
    const text = read(entry, field);
    return text === undefined ? undefined : show(text, encodeURIComponent(text.toWellFormed()));
  };

  switch (name) {
    case "repository":
      if (repository) return { text: repository, href: inRepository("") };
      return from("repo", (text) => ({ text: [read(entry, "owner") ?? entry.actor, text].join("/") }));
    case "served":
      return from("repository", (text) => ({ text }));
    case "user":
    case "owner":
    case "into":
    case "organisation":
      return from(name, (text, segment) => ({ text, href: `/${segment}` }));
    case "pool":
      return from(name, (text, segment) => ({ text, href: `/instance/fleet/${segment}` }));
    case "deleted_pool":
      return from("pool", (text) => ({ text }));
    case "runner":
      return from(name, (text, segment) => ({ text, href: `/instance/fleet#runner-${segment}` }));
    case "run":
      return from("number", (text, segment) => ({ text: `run ${text}`, href: inRepository(`/run/${segment}`) }));
    case "issue":
      return from("number", (text, segment) => ({ text: `#${text}`, href: inRepository(`/issues/${segment}`) }));
    case "pull":
      return from("number", (text, segment) => ({
        text: `pull request #${text}`,
        href: inRepository(`/pull/${segment}`),
      }));
    case "job":
      return from("job_name", (text) => ({ text })) ?? from(name, (text) => ({ text }));
    case "sha":
      return from(name, (text, segment) => ({ text: text.slice(0, 7), href: inRepository(`/commit/${segment}`) }));
    case "environment":
    case "environments":
      return from(name, (text) => ({ text, href: inRepository("/deployments") }));
    case "workflow":
      return from(name, (text) => ({ text, href: inRepository("/workflows") }));
    case "finding":
      return from(name, (text, segment) => ({ text: `finding ${text}`, href: inRepository(`/findings/${segment}`) }));
    case "test":
      return from(name, (text, segment) => ({
        text: `the test ${read(entry, "name") ?? text}`,
        href: inRepository(`/tests/${segment}`),
      }));
    case "webhook": {
      const named = from("name", (text) => ({ text: `the webhook ${text}` }));
      const numbered = from(name, (text) => ({ text: `webhook ${text}` }));
      return { text: (named ?? numbered)?.text ?? "a webhook", href: inRepository("/settings/webhooks") };
    }
    case "release":
      return { text: name, href: inRepository("/releases") };
    case "protection":
      return { text: name, href: inRepository("/settings/branches") };
    default:
      return from(name, (text) => ({ text }));
  }
}

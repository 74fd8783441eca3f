// A stand-in for GitHub whose one large repository has an issue for each four comments.
import { asGitHubWould } from "../../imports/github-contract.ts";
import { startGitHub } from "../../imports/github-host.ts";

const PAGE = 100;
/** Where GitHub refuses to go further down a list. */
const LIST_LIMIT = 30_000;
const START = Date.parse("2020-01-01T00:00:00Z");
const WORDS = "the build fails when a cache is restored after the runner has been upgraded on arm and retried".split(
  " ",
);

const timeOf = (index) => new Date(START + index * 60_000).toISOString().replace(".000", "");
const textOf = (index) => Array.from({ length: 80 }, (_, place) => WORDS[(index * place) % WORDS.length]).join(" ");

/** Records are made as they are asked for, each with all the fields that GitHub's has. */
function listOf(path, total, make) {
  const [model] = asGitHubWould(`/repos/octo-org/large${path}`, [], [make(0)]).reply;
  return (url) => {
    const since = Date.parse(url.searchParams.get("since") ?? timeOf(0));
    const page = Number(url.searchParams.get("page") ?? 1);
    if (page * PAGE > LIST_LIMIT) return Response.json({ message: "Pagination is limited." }, { status: 422 });
    const first = Math.ceil((since - START) / 60_000) + (page - 1) * PAGE;
    const items = Array.from({ length: Math.max(Math.min(PAGE, total - first), 0) }, (_, place) => {
      const item = make(first + place);
      return { ...model, ...item, user: { ...model.user, ...item.user } };
    });
    url.searchParams.set("page", page + 1);
    return Response.json(items, { headers: first + PAGE < total ? { link: `<${url}>; rel="next"` } : {} });
  };
}

function written(index) {
  const dates = { created_at: timeOf(index), updated_at: timeOf(index) };
  return { id: index + 1, body: `${index} ${textOf(index)}`, user: { login: `user-${index % 500}` }, ...dates };
}

export async function startLargeGitHub(records) {
  const issues = records / 5;
  const lists = {
    "/issues": listOf("/issues", issues, (index) => ({
      ...written(index),
      ...{ number: index + 1, title: `Issue ${index}`, state: index % 10 ? "closed" : "open" },
      labels: [{ name: `area-${index % 20}` }],
    })),
    "/issues/comments": listOf("/issues/comments", records - issues, (index) => ({
      ...written(index),
      issue_url: `https://example.invalid/issues/${1 + ((index * 7919) % issues)}`,
    })),
  };
  const host = await startGitHub();
  await host.add({ id: 8, name: "large", private: true });
  host.intercept = (path, url) => lists[path]?.(url);
  return host;
}

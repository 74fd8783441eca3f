// bun test/bench/issues.ts: the last page of a list of 30 issues, and of 3,000.
import { fillIssues } from "../support/discussions.ts";
import { Instance } from "../support/instance.ts";
import { countQueries } from "../support/queries.ts";
import { median, timed } from "./measure.ts";

const SIZES = [30, 3000];
const PAGE = 30;
const ROUNDS = 300;

await using instance = await Instance.start();
const repositories = [];
for (const size of SIZES) {
  repositories.push(await instance.repository());
  fillIssues(repositories.at(-1), size);
}

for (const search of [{}, { state: "all" }, { sort: "updated" }, { sort: "comments" }, { labels: "filled" }]) {
  const readers = repositories.map(({ path }, place) => async () => {
    const page = { per_page: PAGE, page: SIZES[place] / PAGE };
    const issues = await instance.admin.get(`/api/v3/repos${path}/issues`, { ...search, ...page });
    if (issues.length !== PAGE) throw new Error(`The last page has ${issues.length} issues.`);
  });
  // In turn, so that whatever else the machine does weighs on both.
  const times = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [place, read] of readers.entries()) times[place].push(await timed(read));
  }
  const [few, many] = times.map(median);
  const queries = await countQueries(instance, readers[1]);
  const ratio = (many / few).toFixed(1);
  console.log(
    `?${new URLSearchParams(search)}: ${few.toFixed(2)} ms, ${many.toFixed(2)} ms (${ratio} times), ${queries} queries`,
  );
}

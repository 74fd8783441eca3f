// npm run bench:search: searches of 100,000 issues with 200,000 comments, over HTTP. Nine in ten are in one repository.

import { updateIndex } from "../../src/forge/issues/search/indexing.ts";
import { findRepository } from "../../src/forge/repositories.ts";
import { Instance } from "../support/instance.ts";
import { median, timed } from "./measure.ts";

const ISSUES = Number(process.env.ISSUES ?? 100_000);
const ROUNDS = 9;
const GOAL = 50;

let state = 1;
function random() {
  state = (state * 48_271) % 2_147_483_647;
  return state / 2_147_483_647;
}

/** As in a language, a word is the rarer the higher its rank. "the" is in every text. */
function prose(length) {
  return `the ${Array.from({ length }, () => `w${Math.floor(20_000 ** random())}`).join(" ")}`;
}

function fill({ db }, repositories) {
  const labelIds = repositories.map(({ id }) => {
    return db.insert("labels", { repositoryId: id, name: "bug", colour: "d9485f", description: "" });
  });
  const written = (time, length) => {
    const author = `person${Math.floor(200 ** random())}`;
    return { body: prose(length), authorId: 0, author, createdAt: time, updatedAt: time + Math.floor(random() * 1e9) };
  };
  for (let number = 1; number <= ISSUES; number++) {
    const place = number % 10 ? 0 : 1 + ((number / 10) % (repositories.length - 1));
    const { id: repositoryId, ownerId: userId } = repositories[place];
    const topic = { repositoryId, number, kind: "issue", title: prose(6), state: number % 3 ? "closed" : "open" };
    const issueId = db.insert("issues", { ...topic, ...written(number * 1e6, 60) });
    if (number % 4 === 1) db.insert("issue_labels", { issueId, labelId: labelIds[place] });
    if (number % 7 === 0) db.insert("issue_assignees", { issueId, userId });
    for (let left = number % 5; left > 0; left--) db.insert("comments", { issueId, ...written(number * 1e6, 20) });
  }
}

await using instance = await Instance.start();
const { app } = instance;
const owner = instance.user("owner");
const repositories = [];
for (let place = 0; place < 20; place++) {
  await owner.post("/api/repos", { owner: "owner", repo: `r${place}`, private: true });
  repositories.push(findRepository(app.db, "owner", `r${place}`));
}
app.db.transaction(() => fill(app, repositories));
console.log(`Indexing took ${((await timed(() => updateIndex(app.db))) / 1000).toFixed(0)} s.`);

const USUAL = [
  "w15000",
  "w300 w40",
  "the",
  "the w1 w2",
  '"the w1"',
  "-the",
  "the in:title is:open",
  "the label:bug",
  "the sort:updated",
  "the sort:comments",
  "label:bug assignee:@me is:open",
  "involves:person7",
  "author:nobody",
];
const HOSTILE = [
  Array.from({ length: 20 }, (_, rank) => `w${rank + 1}`).join(" OR "),
  `"${"the w1 ".repeat(10)}"`,
  Array.from({ length: 20 }, (_, rank) => `-commenter:person${rank + 1}`).join(" "),
  "reactions:0 ".repeat(20),
];

async function measure(q, rounds) {
  const read = [
    () => owner.get("/api/repos/issues", { owner: "owner", repo: "r0", state: "all", q }),
    () => owner.get("/api/v3/search/issues", { q }),
  ];
  const times = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const [place, each] of read.entries()) times[place].push(await timed(each));
  }
  const [inOne, everywhere] = times.map(median);
  const { total_count, incomplete_results } = await read[1]();
  const found = `${incomplete_results ? "over " : ""}${total_count} found`;
  console.log(
    `${q.slice(0, 40)}: ${inOne.toFixed(0)} ms in a repository, ${everywhere.toFixed(0)} ms everywhere, ${found}`,
  );
  return Math.max(inOne, everywhere);
}

for (const q of USUAL) if ((await measure(q, ROUNDS)) >= GOAL) process.exitCode = 1;
console.log("The costliest that the limits allow:");
for (const q of HOSTILE) await measure(q, 1);
if (process.exitCode) console.log(`A usual search took ${GOAL} ms or more.`);

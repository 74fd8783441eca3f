// bun test/bench/test-results.ts: reports of 20,000 tests until 2 million executions are stored, and then the Tests tab.
import { Instance } from "../support/instance.ts";
import { measureBesideClaims, pageReader } from "./measure.ts";
import { report, TESTS } from "./samples/junit.ts";

const REPORTS = 100;
const MEASURED = 10;

await using instance = await Instance.start();
const repository = await instance.repository();
const runner = await instance.stubRunner();
const variants = Array.from({ length: 7 }, () => report());
const size = () => instance.app.db.column("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0];
const sizeBefore = size();

let sent = 0;
function ingest() {
  const place = { sha: String(++sent).padStart(40, "0"), branch: sent % 2 ? "main" : `topic-${sent % 10}` };
  return repository.post("/api/repos/tests/ingest", {
    suite: "unit",
    key: `${sent}`,
    report: variants[sent % 7],
    ...place,
  });
}

await measureBesideClaims("The first report", runner, 1, ingest);
while (sent < REPORTS - MEASURED) await ingest();
await measureBesideClaims("The last reports", runner, MEASURED, ingest);
console.log(
  `Stored: ${((size() - sizeBefore) / (TESTS * REPORTS)).toFixed(0)} bytes for each of ${TESTS * REPORTS} executions`,
);

const read = await pageReader(instance.admin);
for (const page of ["/tests", "/tests?branch=main", "/tests/10000"]) {
  await measureBesideClaims(page, runner, 20, () => read(repository.path + page, "handles case"));
}

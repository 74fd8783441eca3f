import { Database } from "bun:sqlite";
import { join } from "node:path";

/** Copies of a run that really ran, each with its job. Running so many would take most of an hour. */
export function addFinishedRuns(data, repository, count) {
  using db = new Database(join(data, "reviewos.db"));
  const model = db
    .query("SELECT * FROM runs WHERE repositoryId = (SELECT id FROM repositories WHERE name = ?) ORDER BY number DESC")
    .get(repository);
  const [job, input] = ["jobs", "run_inputs"].map((table) => {
    return db.query(`SELECT * FROM ${table} WHERE runId = ?`).get(model.id);
  });
  const insert = (table, row) => {
    const sql = `INSERT INTO ${table} (${Object.keys(row)}) VALUES (${Object.keys(row).fill("?")})`;
    return db.query(sql).run(...Object.values(row)).lastInsertRowid;
  };
  db.run("PRAGMA busy_timeout = 10000");
  db.transaction(() => {
    for (let index = 0; index < count; index++) {
      const runId = insert("runs", { ...model, id: null, number: model.number + 1 + index, cause: null });
      insert("run_inputs", { ...input, runId });
      insert("jobs", { ...job, id: null, runId, credential: null });
    }
  }).immediate();
}

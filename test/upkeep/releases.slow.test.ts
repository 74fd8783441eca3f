// What earlier releases left on people's disks, and in their scripts.
import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { openApp } from "../../src/store/app.ts";
import { Db } from "../../src/store/database.ts";
import { CURRENT_FORMAT, migrate, readableFormat } from "../../src/store/migrate.ts";
import { restoreBackup } from "../../src/upkeep/restore.ts";
import { reviewos } from "../support/served.ts";
import { PROJECT, scratchFolder } from "../support/shell.ts";
import { carryOn, serveSite } from "./lived-in.ts";
import { describeSurface, removedFrom } from "./surface.ts";

const RELEASES = join(PROJECT, "fixtures/releases");
const surface = await describeSurface();

function schemaOf(folder) {
  using db = openApp(folder).db;
  return db
    .column("SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name")
    .map((sql) => sql.replace(/--.*|\s/g, ""));
}

describe.each([...new Set([version, ...readdirSync(RELEASES)])])("of version %s", (release) => {
  const kept = (name) => Bun.file(join(RELEASES, release, name));

  test("a data folder opens, has today's tables, and goes on working", async () => {
    await using folder = await scratchFolder();
    const backup = join(folder.path, "data.tar");
    const data = join(folder.path, "data");
    await Bun.write(backup, Bun.zstdDecompressSync(await kept("data.tar.zst").bytes()));
    const { format } = await restoreBackup(backup, data);
    if (release === version) expect(format, "The format has changed. Run npm run keep:data.").toBe(CURRENT_FORMAT);
    const advice = "A migration has been edited. If it is not released yet, run npm run keep:data.";
    expect(schemaOf(data), advice).toEqual(schemaOf(join(folder.path, "fresh")));

    await using site = await serveSite(folder.path, await kept("token.txt").text());
    await carryOn(site);
  });

  test("no route, field, command, flag or setting has gone", async () => {
    const advice = "Scripts may rely on these. If they are not released yet, run npm run keep:surface.";
    expect(removedFrom(await kept("surface.tsv").text(), surface), advice).toEqual([]);
  });
});

test("a removal of each kind would be seen", () => {
  const kept = [
    "GET /api/gone",
    "GET /api/repos/workflow-runs/show\tin:number out:run.jobs.name out:run.jobs.gone",
    "reviewos serve\t--data --gone",
  ];
  expect(removedFrom(kept.join("\n"), surface)).toEqual([
    "GET /api/gone",
    "GET /api/repos/workflow-runs/show out:run.jobs.gone",
    "reviewos serve --gone",
  ]);
});

describe("an upgrade", () => {
  const FIRST = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')";
  const tablesOf = (db) => db.column("SELECT name FROM sqlite_schema");

  test("leaves a copy of the database as it was", async () => {
    await using folder = await scratchFolder();
    const file = join(folder.path, "a.db");
    using db = new Db(file);
    migrate(db, file, [FIRST]);
    expect(existsSync(`${file}.format-0`)).toBe(false);
    migrate(db, file, [FIRST, "DELETE FROM notes"]);
    using copy = new Db(`${file}.format-1`);
    expect([readableFormat(db, 2), readableFormat(copy)]).toEqual([2, 1]);
    expect(copy.column("SELECT text FROM notes")).toEqual(["kept"]);
  });

  test("that fails halfway changes nothing", async () => {
    await using folder = await scratchFolder();
    const file = join(folder.path, "a.db");
    using db = new Db(file);
    migrate(db, file, [FIRST]);
    const migrations = [FIRST, "CREATE TABLE more (text TEXT)", "DROP TABLE notes; DROP TABLE absent"];
    expect(() => migrate(db, file, migrations)).toThrow("from format 1 to 3, and is as it was: no such table: absent");
    expect([readableFormat(db), tablesOf(db)]).toEqual([1, ["notes"]]);
  });

  test.each(["serve", "admin create-user a", "admin backup a.tar"])(
    "makes an older %s refuse the folder",
    async (words) => {
      await using folder = await scratchFolder();
      using db = openApp(join(folder.path, "data")).db;
      db.script(`PRAGMA user_version = ${CURRENT_FORMAT + 1}`);
      const { status, stderr } = await reviewos(words.split(" "), { cwd: folder.path });
      expect([status, stderr]).toEqual([1, expect.stringContaining("was written by a newer reviewos")]);
    },
  );
});

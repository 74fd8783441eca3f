import { expect, test } from "bun:test";
import { Db } from "../../src/store/database.ts";
import { loadMany, selectPage, slicePage } from "../../src/store/query.ts";

const db = new Db(":memory:");
db.script("CREATE TABLE things (id INTEGER PRIMARY KEY, colour TEXT, size INTEGER)");
for (const [colour, size] of [
  ["red", 3],
  ["blue", 1],
  ["red", 1],
  ["green", 2],
  ["red", 3],
])
  db.insert("things", { colour, size });

const THINGS = {
  select: "SELECT * FROM things",
  filters: { colours: "colour IN (SELECT value FROM json_each($colours))", size: "size = $size OR size = 2" },
  key: "things.id",
};

test.each([
  ["the highest key comes first", {}, {}, [5, 4, 3, 2, 1]],
  ["or the lowest", {}, { direction: "asc" }, [1, 2, 3, 4, 5]],
  ["the key breaks the ties of a sort", {}, { sort: "size" }, [5, 1, 4, 3, 2]],
  ["a filter takes a list", { colours: ["red", "green"] }, {}, [5, 4, 3, 1]],
  ["a row passes every filter", { colours: ["red"], size: 3 }, {}, [5, 1]],
  ["an empty list matches nothing", { colours: [] }, {}, []],
])("%s, by cursor and by number", (_name, filter, order, want) => {
  const byCursor = [];
  const byNumber = [];
  let cursor;
  for (let page = 1; cursor !== 0; page++) {
    const followed = selectPage(db, THINGS, filter, { ...order, limit: 2, cursor });
    const numbered = selectPage(db, THINGS, filter, { ...order, limit: 2, page });
    expect(numbered).toMatchObject({ total: want.length, next: followed.next });
    byCursor.push(...followed.rows.map(({ id }) => id));
    byNumber.push(...numbered.rows.map(({ id }) => id));
    cursor = Number(followed.next);
  }
  expect({ byCursor, byNumber }).toEqual({ byCursor: want, byNumber: want });
});

test("a page far past the end is empty, and has the total", () => {
  const request = { limit: 100, page: Number.MAX_SAFE_INTEGER };
  expect(selectPage(db, THINGS, {}, request)).toEqual({ rows: [], next: null, total: 5 });
  expect(slicePage([1, 2], request)).toEqual({ rows: [], next: null, total: 2 });
});

test("loading many leaves out an id that no row has", () => {
  expect([...loadMany(db, THINGS.select, "things.id", [4, 9, 2]).keys()].sort()).toEqual([2, 4]);
});

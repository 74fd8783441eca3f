import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { Refusal } from "../../src/common/refusal.ts";
import { readBundle, writeBundle } from "../../src/coverage/formats/bundle.ts";
import { readLcov } from "../../src/coverage/formats/lcov.ts";
import { readCoverageFile } from "../../src/coverage/formats/read.ts";
import { linesByState, mergeFiles, sumTotals, totalsOf } from "../../src/coverage/lines.ts";
import { pack, unpackInto } from "../../src/coverage/packing.ts";
import { holds, textOf } from "../support/properties.ts";
import { lcov, recorded } from "./reports.ts";

const read = (body) => readCoverageFile(new Blob([body]));
const totals = ({ files }) => sumTotals(files.values().map(totalsOf));
const onlyFile = async (body) => [...(await read(body)).files.values()][0];
const linesIn = (ranges) =>
  ranges.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, index) => first + index));

const REAL = [
  "c8.lcov",
  "c8.xml",
  "coverage-py-2.lcov",
  "coverage-py-2.xml",
  "go.out",
  "jacoco.xml",
  "vitest.xml",
  "phpunit.xml",
];

describe("the output of real tools", () => {
  test.each(["c8.lcov", "c8.xml"])("%s has c8's totals", async (name) => {
    const { covered, total } = JSON.parse(recorded("c8.totals.json")).total.lines;
    expect(totals(await read(recorded(name)))).toEqual({ covered, total });
    expect(linesByState(await onlyFile(recorded(name))).lines.partial).toEqual([
      [5, 5],
      [8, 8],
    ]);
  });

  test("Vitest's Clover has its totals, and the lines with a branch that was missed", async () => {
    const { covered, total } = JSON.parse(recorded("vitest.totals.json")).total.lines;
    expect(totals(await read(recorded("vitest.xml")))).toEqual({ covered, total });
    expect(linesIn(linesByState(await onlyFile(recorded("vitest.xml"))).lines.partial)).toEqual([5, 8]);
  });

  test("PHPUnit's Clover has its totals", async () => {
    const [, covered, total] = /Lines:.*\((\d+)\/(\d+)\)/.exec(recorded("phpunit.totals.txt")).map(Number);
    expect(totals(await read(recorded("phpunit.xml")))).toEqual({ covered, total });
  });

  function expectPythonTotals(file, name) {
    const { summary, missing_lines } = JSON.parse(recorded(name)).files["shop/stock.py"];
    const { covered, total, lines } = linesByState(file);
    expect([covered, total]).toEqual([summary.covered_lines, summary.num_statements]);
    expect(linesIn(lines.uncovered)).toEqual(missing_lines);
    expect(linesIn(lines.partial)).toHaveLength(summary.num_partial_branches);
  }

  test.each([2, 9])("shard %d has coverage.py's totals", async (shard) => {
    expectPythonTotals(await onlyFile(recorded(`coverage-py-${shard}.xml`)), `coverage-py-${shard}.totals.json`);
  });

  test("two shards merge as `coverage combine` merges them, down to a branch that each took one way", async () => {
    const [one, other] = await Promise.all([2, 9].map((shard) => onlyFile(recorded(`coverage-py-${shard}.xml`))));
    expectPythonTotals(mergeFiles(one, other), "coverage-py-combined.totals.json");
  });

  test("coverage.py's LCOV has the lines that it lists as executed and as missing", async () => {
    const { executed_lines, missing_lines } = JSON.parse(recorded("coverage-py-2.totals.json")).files["shop/stock.py"];
    const { lines } = linesByState(await onlyFile(recorded("coverage-py-2.lcov")));
    expect([linesIn(lines.covered), linesIn(lines.uncovered)]).toEqual([executed_lines, missing_lines]);
  });

  test("a Go profile has go test's share of statements, and each block's lines", async () => {
    const { statements, files } = await read(recorded("go.out"));
    const share = ((100 * statements.covered) / statements.total).toFixed(1);
    expect(recorded("go.totals.txt")).toContain(`coverage: ${share}% of statements`);
    expect(linesByState([...files.values()][0]).lines).toEqual({
      covered: [
        [4, 4],
        [8, 9],
      ],
      partial: [[5, 5]],
      uncovered: [
        [6, 7],
        [12, 14],
      ],
    });
  });

  test("a JaCoCo report has its own counter of lines", async () => {
    const [, missed, covered] = [...recorded("jacoco.xml").matchAll(/"LINE" missed="(\d+)" covered="(\d+)"/g)]
      .at(-1)
      .map(Number);
    expect(totals(await read(recorded("jacoco.xml")))).toEqual({ covered, total: missed + covered });
    expect(linesByState(await onlyFile(recorded("jacoco.xml"))).lines.partial).toEqual([[5, 5]]);
  });

  const SAVINGS = {
    "with Windows' line breaks": (text) => text.replaceAll("\n", "\r\n"),
    "with a byte order mark": (text) => `\ufeff${text}`,
    "as PowerShell's UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
    "with no last line break": (text) => text.trimEnd(),
    "with blank lines and trailing spaces": (text) => `\n${text.replaceAll("\n", " \n\n")}`,
  };
  test.each(Object.keys(SAVINGS))("each is the same when saved %s", async (saving) => {
    for (const text of REAL.map(recorded)) expect(await read(SAVINGS[saving](text))).toEqual(await read(text));
  });

  test.each(["c8.lcov", "c8.xml", "jacoco.xml", "vitest.xml"])("%s is refused wherever it is cut", async (name) => {
    const text = recorded(name).trimEnd();
    for (let length = 0; length < text.length; length += 7) {
      expect(await read(text.slice(0, length)).catch((error) => error)).toBeInstanceOf(Refusal);
    }
  });

  test("one run that is reported in two formats does not seem to have taken both branches", async () => {
    const asLcov = await onlyFile("SF:a\nDA:5,1\nBRDA:5,0,0,1\nBRDA:5,0,1,0\nend_of_record");
    const merged = mergeFiles(asLcov, await onlyFile(recorded("coverage-py-2.xml")));
    expect(linesByState(merged).lines.partial).toEqual([[5, 5]]);
  });
});

const cobertura = (lines) => `<coverage><class filename="a"><lines>${lines}</lines></class></coverage>`;
const clover = (lines, tests = "") => {
  return `<coverage generated="1"><project><file name="a">${lines}</file></project>${tests}</coverage>`;
};
const jacoco = (line) => `<report><package name=""><sourcefile name="A.java">${line}</sourcefile></package></report>`;

test.each([
  ["counts that overflowed or have an exponent", "SF:a\nDA:1,-5\nDA:2,1e+06\nDA:3,0.0\nend_of_record", "110"],
  [
    "line 0, comments and fields of later versions",
    "#c\nSF:a\nVER:2\nDA:0,1\nMCDC:2,2,t,1,0,x\nDA:2,1\nend_of_record",
    ".1",
  ],
  ["a file's record twice", lcov({ a: "10" }) + lcov({ a: "001" }), "101"],
  ["a branch whose name has commas", "SF:a\nDA:1,1\nBRDA:1,e0,f(a, b),0\nend_of_record", "p"],
  ["a branch listed for two uses", "SF:a\nDA:1,1\nBRDA:1,0,0,0\nBRDA:1,0,0,4\nend_of_record", "1"],
  ["Go profiles that were joined", "mode: set\na:1.1,1.9 1 0\nmode: set\na:1.1,1.9 1 1\na:2.1,2.9 0 0\n", "1"],
  ["a Go path with a drive", "mode: atomic\nC:\\a b\\x.go:2.1,3.2 1 12\n", ".11"],
  ["Coverlet's capitals", cobertura('<line number="1" hits="2" branch="True" condition-coverage="50% (1/2)"/>'), "p"],
  [
    "Clover's own conditions, and not its methods or tests",
    clover(
      `<line num="1" type="method" count="1"/><line num="2" type="cond" truecount="7" falsecount="0"/>
       <line num="3" type="cond" truecount="7" falsecount="2"/><line num="4" type="cond" truecount="0" falsecount="0"/>`,
      '<testproject><file name="a"><line num="5" type="stmt" count="1"/></file></testproject>',
    ),
    ".p10",
  ],
  ["a line of which some instructions ran", jacoco('<line nr="1" mi="2" ci="1" mb="0" cb="0"/>'), "p"],
])("reads %s", async (_name, text, marks) => {
  expect(linesByState(await onlyFile(text))).toEqual(linesByState(await onlyFile(lcov({ a: marks }))));
});

test.each([
  ["nothing", " \n", "The report is empty."],
  ["a profile of no tests", "mode: set\n", "measures no lines"],
  ["records with no lines", "TN:\nSF:a\nend_of_record\n", "measures no lines"],
  ["LCOV that stops in a record", "SF:a\nDA:1,1\n", 'cut off: the record of "a" has no end_of_record'],
  ["LCOV that stops in a line", "SF:a\nDA:1,1\nend_of_rec", 'cut off: it ends at "end_of_rec"'],
  ["a cut record with another after it", "SF:a\nDA:1,1\nSF:b\n", "has no end_of_record before line 3"],
  ["a line with no file", "TN:\nDA:1,1\n", 'Line 2 of the report, "DA:1,1", has no SF:'],
  ["a count that is a word", "SF:a\nDA:1,many\n", 'Line 2 of the report, "many", is not a count of hits.'],
  ["a missing count", "SF:a\nDA:1\n", "is not a count of hits"],
  ["a line past the limit", "SF:a\nDA:1000001,1\n", "over the limit of 1,000,000 lines a file"],
  ["a log in the middle", "SF:a\nKilled\n", '"Killed", is not a field of LCOV'],
  ["a profile that stops in a block", "mode: set\na.go:1.1,2", "cut off"],
  ["a block that runs backwards", "mode: set\na.go:5.1,2.1 1 1\n", "ends before it starts"],
  ["XML that stops", "<coverage><packages>", "cut off: it ends inside <packages>"],
  ["XML with a stray tag", "<coverage></class></coverage>", "not well-formed XML, at 1:"],
  ["an entity", '<!DOCTYPE c [<!ENTITY e "a">]><coverage><class filename="&e;"/></coverage>', "undefined entity"],
  ["a Clover line with no count", clover('<line num="1" type="stmt"/>'), "is not a count of hits"],
  ["JUnit", "<testsuites/>", "reviewos tests report"],
  ["a page", "<html></html>", "an HTML page"],
  ["Istanbul's JSON", '{"a.js": {}}', "is JSON. Have the tool write LCOV"],
  ["coverage.py's data", "SQLite format 3\0", "Run `coverage xml`"],
  ["JaCoCo's data", Uint8Array.fromHex("01c0c01007"), "execution data"],
  [
    "too many lines",
    Array.from("abcdefghijk", (path) => `SF:${path}\nDA:1000000,1\nend_of_record\n`).join(""),
    "10,000,000 lines",
  ],
])("refuses %s", async (_name, body, message) => {
  await expect(read(body)).rejects.toThrow(message);
});

describe("for any lines", () => {
  const marks = textOf([".", "0", "1", "p"], 30).map((text) => `${text}1`);
  const files = fc.dictionary(fc.constantFrom("a", "b/c", "d é"), marks, { minKeys: 1 });

  test("what is read is what was written, however it arrives, and is sent and stored unchanged", () => {
    const property = fc.asyncProperty(files, fc.integer({ min: 1, max: 40 }), async (written, size) => {
      const text = lcov(written).replaceAll("\n", "\r\n");
      async function* chunks() {
        for (let start = 0; start < text.length; start += size) yield text.slice(start, start + size);
      }
      const reading = await readLcov(chunks());
      for (const [path, each] of Object.entries(written)) {
        const { lines } = linesByState(reading.files.get(path));
        const at = (mark) => [...each].flatMap((found, index) => (found === mark ? index + 1 : []));
        expect([lines.covered, lines.partial, lines.uncovered].map(linesIn)).toEqual(["1", "p", "0"].map(at));
      }
      const [sent] = readBundle(await writeBundle([{ file: "", reading }]).text());
      const stored = new Map();
      await unpackInto(stored, pack(sent.reading.files));
      expect(stored).toEqual(reading.files);
    });
    return holds(property, 200);
  });

  test("merging does not depend on order or repeats", () => {
    const property = fc.asyncProperty(marks, marks, marks, async (...all) => {
      const [a, b, c] = await Promise.all(all.map((each) => onlyFile(lcov({ a: each }))));
      expect(mergeFiles(mergeFiles(a, b), c)).toEqual(mergeFiles(mergeFiles(c, a), mergeFiles(b, a)));
    });
    return holds(property, 100);
  });

  test("damage gives a refusal or a reading, and never a fault", () => {
    const pieces = ["\n", ",", ":", "<", ">", '"', "-1", "99999999999", "&", "\0", "SF:", "</class>", "mode: set\n"];
    const property = fc.asyncProperty(
      fc.constantFrom(...REAL),
      fc.nat(),
      fc.nat(20),
      textOf(pieces, 3),
      async (name, at, removed, added) => {
        const text = recorded(name);
        const start = at % text.length;
        const outcome = await read(text.slice(0, start) + added + text.slice(start + removed)).catch((error) => error);
        expect(outcome instanceof Refusal || outcome.files.size > 0).toBe(true);
      },
    );
    return holds(property);
  });
});

import { expect, test } from "bun:test";
import { sectionOf } from "../../src/server/sections.ts";
import { MOUNTED } from "../support/routes.ts";

test("every route's address leads to the section that has it", () => {
  const astray = MOUNTED.filter(({ path, section }) => path !== "/*" && sectionOf(path) !== section);
  expect(astray.map(({ method, path }) => `${method} ${path}`)).toEqual([]);
  expect(MOUNTED.length).toBeGreaterThan(900);
});

import { expect, test } from "bun:test";
import { scene, sharedInstance } from "../support/scene.ts";
import { CASES } from "./cases.ts";

const shared = sharedInstance();

test.each(CASES)("%s: the sender is told %p", async (_name, expected, prepare) => {
  const act = await prepare(await scene(shared));
  expect(await act()).toMatch(expected);
});

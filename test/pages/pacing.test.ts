import { expect, test } from "bun:test";
import { h } from "preact";
import { renderToString, renderToStringAsync } from "preact-render-to-string";
import { Pacer } from "../../src/common/pacing.ts";
import { InSlices, InSteps } from "../../views/components/pacing.tsx";
import { ViewerContext } from "../../views/viewer.ts";

/** Counts work where the real one reads the clock. */
class CountingPacer extends Pacer {
  work = 0;

  get isDue() {
    return this.work >= 150;
  }

  async pause() {
    await super.pause();
    this.work = 0;
  }
}

test("a page that is drawn in slices lets other work in, does each part once, and comes out the same", async () => {
  const pacer = new CountingPacer();
  let [total, longest, sinceTurn] = [0, 0, 0];
  const work = () => {
    pacer.work += 1;
    total += 1;
    longest = Math.max(longest, ++sinceTurn);
  };
  function* steps() {
    const items = [];
    while (items.length < 450) yield items.push(`<${items.length}>`) && work();
    return h(InSlices, { items, draw: (item, index) => work() ?? h("li", { value: index }, item) });
  }
  const lists = () => [1, 2, 3].map((start) => h("ol", { start }, h(InSteps, { steps })));
  const other = () => {
    sinceTurn = 0;
    turn = setImmediate(other);
  };
  let turn = setImmediate(other);
  const html = await renderToStringAsync(h(ViewerContext.Provider, { value: { pacer } }, lists()));
  clearImmediate(turn);

  expect(total).toBe(3 * 2 * 450);
  expect(longest).toBeLessThanOrEqual(250);
  expect(html).toBe(renderToString(h("main", {}, lists())).slice("<main>".length, -"</main>".length));
  expect(html.match(/<li/g)).toHaveLength(3 * 450);
});

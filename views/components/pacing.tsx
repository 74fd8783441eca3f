// A large page is drawn in slices, so that the server's one thread answers other requests in between.
import { Component, type ComponentChildren, type VNode } from "preact";
import { chunksOf } from "../../src/common/chunks.ts";
import { type Viewer, ViewerContext } from "../viewer.ts";

const ITEMS_IN_A_SLICE = 100;

type Steps = Iterator<void, ComponentChildren>;

/**
 * It gives way by throwing a promise, after which the renderer draws all of its parent again, so it has to be an only
 * child. It is a class, because the renderer leaves comments around a function that has thrown.
 */
class Stepper extends Component<{ steps: Steps }> {
  static override contextType = ViewerContext;

  override render(): ComponentChildren {
    const { pacer } = this.context as Viewer;
    for (;;) {
      if (pacer?.isDue) throw pacer.pause();
      const { done, value } = this.props.steps.next();
      if (done) return value;
    }
  }
}

/** Draws what `steps` returns. It may give way at each `yield`. */
export function InSteps({ steps }: { steps: () => Steps }): VNode {
  return <Stepper steps={steps()} />;
}

/** For a part that may be slow, and of which a page may have many. It may give way before it calls `draw`. */
export function Paced({ draw }: { draw: () => ComponentChildren }): VNode {
  return <Stepper steps={{ next: () => ({ done: true, value: draw() }) }} />;
}

type SlicesProps<Item> = { items: Item[]; draw: (item: Item, index: number) => ComponentChildren };

/** `items.map(draw)`, for a list that may be long. */
export function InSlices<Item>({ items, draw }: SlicesProps<Item>): VNode[] {
  return Array.from(chunksOf(items, ITEMS_IN_A_SLICE), (slice, place) => {
    const start = place * ITEMS_IN_A_SLICE;
    return <Paced key={start} draw={() => slice.map((item, index) => draw(item, start + index))} />;
  });
}

// Which of an element's children each child of its next drawing stands for.

/** An id inside a form comes from the order of drawing, and means nothing from one drawing to the next. */
const KEYED = "[data-key], [id]:not(form *)";

function keyOf(node: Node): string | undefined {
  if (!(node instanceof Element) || !node.matches(KEYED)) return undefined;
  return `${node.nodeName} ${node.getAttribute("data-key") ?? node.id}`;
}

function keysWithin(node: Node): string[] {
  return node instanceof Element ? [...node.querySelectorAll(KEYED)].map((inner) => keyOf(inner) ?? "") : [];
}

function kindOf(node: Node): string {
  if (!(node instanceof Element)) return node.nodeName;
  return `${node.nodeName} ${node.classList[0] ?? ""} ${node.getAttribute("name") ?? ""}`;
}

/** From each wanted node to the present one: by its own key, then by a key inside it, then by being next of its kind. */
export function pairUp(present: ChildNode[], wanted: ChildNode[]): Map<ChildNode, ChildNode> {
  const pairs = new Map<ChildNode, ChildNode>();
  const free = new Set(present);
  const pairBy = (marksOf: (node: Node) => string[]): void => {
    const marked = [...free].flatMap((node) => marksOf(node).map((mark) => ({ mark, node })));
    const byMark = Map.groupBy(marked, ({ mark }) => mark);
    for (const node of wanted.filter((each) => !pairs.has(each))) {
      const candidates = marksOf(node)
        .values()
        .flatMap((mark) => byMark.get(mark) ?? []);
      const match = candidates.find((each) => free.has(each.node))?.node;
      if (!match) continue;
      pairs.set(node, match);
      free.delete(match);
    }
  };
  pairBy((node) => [keyOf(node) ?? []].flat());
  pairBy((node) => (keyOf(node) ? [] : keysWithin(node).map((key) => `${node.nodeName} ${key}`)));
  pairBy((node) => (keyOf(node) ? [] : [kindOf(node)]));
  return pairs;
}

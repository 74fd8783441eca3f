import type { Element, ElementContent, Nodes, Properties, Text } from "hast";

export function element(tagName: string, properties: Properties, ...children: ElementContent[]): Element {
  return { type: "element", tagName, properties, children };
}

export function text(value: string): Text {
  return { type: "text", value };
}

export function textOf(node: Nodes): string {
  if (node.type === "text") return node.value;
  return "children" in node ? node.children.map(textOf).join("") : "";
}

export function firstElement({ children }: Element): Element | undefined {
  const first = children.find((child) => child.type === "element" || textOf(child).trim() !== "");
  return first?.type === "element" ? first : undefined;
}

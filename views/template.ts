import type { ComponentChildren, VNode } from "preact";
import { jsxEscape, jsxTemplate } from "preact/jsx-runtime";

/**
 * Markup as one node, for what a page repeats many times: JSX costs a node for each element. Values are escaped as in
 * JSX, and an attribute's value needs double quotes. A line that ends in a backslash adds no white space.
 */
export function markup(parts: TemplateStringsArray, ...values: ComponentChildren[]): VNode {
  return jsxTemplate(parts as unknown as string[], ...(values.map(escaped) as VNode[]));
}

function escaped(value: ComponentChildren): unknown {
  // The renderer escapes the text in a list itself.
  return Array.isArray(value) ? value : jsxEscape(value);
}

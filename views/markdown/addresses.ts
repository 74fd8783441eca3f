// Where a text's links lead, and which of its images a reader's browser is allowed to fetch.
import type { Element } from "hast";
import { ID_PREFIX } from "./sanitise.ts";
import { element, text } from "./tree.ts";

export type AddressRules = {
  /** These turn a relative address into one on this server. A file's links lead to other files. */
  resolveLink?: (address: string) => string;
  resolveImage?: (address: string) => string;
  mayLoad: (image: URL) => boolean;
};

/** No real address is under it, so whatever resolves there was relative. */
const NOWHERE = "https://relative.invalid";

/** Browsers take the first two for the top of the page. A file that is shown as code has the others. */
const OWN_FRAGMENT = /^(top|L\d+(-L\d+)?)?$/;

export function placeLink({ properties }: Element, { resolveLink }: AddressRules): void {
  const { href } = properties;
  if (typeof href !== "string") return;
  if (href.startsWith("#")) {
    properties.href = toAuthorsId(href);
    return;
  }
  properties.rel = ["nofollow", "noreferrer"];
  if (resolveLink && isRelative(href)) properties.href = toAuthorsId(resolveLink(href));
}

/** As on GitHub, `#Install` finds the heading whose anchor is `install`. So ids, and links to them, are in lower case. */
export function lowerIds({ properties }: Element): void {
  for (const key of ["id", "name"]) properties[key] &&= String(properties[key]).toLowerCase();
}

function toAuthorsId(address: string): string {
  return address.replace(/#(?:user-content-)?(.*)/s, (written, fragment: string) =>
    OWN_FRAGMENT.test(fragment) ? written : `#${ID_PREFIX}${fragment.toLowerCase()}`,
  );
}

/** An image that may not be loaded becomes a link to it, or only its words where it is already inside one. */
export function placeImage(image: Element, rules: AddressRules, isInLink: boolean): Element {
  const { src, alt } = image.properties;
  const address = typeof src === "string" && loadableAddress(src, rules);
  if (address) {
    return element("img", { ...image.properties, src: address, alt: alt ?? "", referrerPolicy: "no-referrer" });
  }
  const words = text(String(alt || src || ""));
  return isInLink || !src
    ? element("span", {}, words)
    : element("a", { href: src, rel: ["nofollow", "noreferrer"] }, words);
}

/** The choices of a `<picture>`, such as a logo for dark pages. */
export function placeSources({ properties }: Element, rules: AddressRules): void {
  const choices = String(properties.srcSet ?? "").split(/,\s+/);
  const kept = choices.flatMap((choice) => {
    const [written = "", size = ""] = choice.replace(/^[\s,]+/, "").split(/\s+/);
    const address = written && loadableAddress(written, rules);
    // Anything but a size after the address could name a second one.
    return address && /^([\d.]+[wx])?$/.test(size) ? [`${address} ${size}`.trim()] : [];
  });
  properties.srcSet = kept.join(", ") || undefined;
}

function loadableAddress(address: string, { resolveImage, mayLoad }: AddressRules): string | undefined {
  if (isRelative(address)) return resolveImage?.(address) ?? address;
  const url = URL.parse(address, NOWHERE);
  return url && /^https?:$/.test(url.protocol) && mayLoad(url) ? url.href : undefined;
}

/** `https:example.com` is relative to a page that has that scheme, and leads elsewhere from any other. */
function isRelative(address: string): boolean {
  return !URL.canParse(address) && URL.parse(address, NOWHERE)?.origin === NOWHERE;
}

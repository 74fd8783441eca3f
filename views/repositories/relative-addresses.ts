// Where a text's relative links and images lead, when it stands among a repository's files.
import { encodePath } from "../../src/common/links.ts";
import type { AddressRules } from "../markdown/addresses.ts";
import type { RepositoryHeader } from "../viewer.ts";
import { placeAddress } from "./links.ts";

/** Stands for the ref while an address is resolved, since a ref's own slashes would count as folders. */
const ONE_SEGMENT = "~ref";

export function relativeTo(
  header: RepositoryHeader,
  { ref, path }: { ref: string; path: string },
): Required<Pick<AddressRules, "resolveLink" | "resolveImage">> {
  const resolve = (view: "blob" | "raw", address: string): string => {
    // As on GitHub, "/" is the top of the repository, and "../../issues" leads out of its files.
    const top = `${header.path}/${view}/${ONE_SEGMENT}`;
    const url = URL.parse(address.startsWith("/") ? top + address : address, `http://any${top}/${encodePath(path)}`);
    if (!url) return header.path;
    const resolved = url.pathname.replace(top, () => placeAddress(header, view, { ref })).replace(/^\/+/, "/");
    return resolved + url.search + url.hash;
  };
  return { resolveLink: (address) => resolve("blob", address), resolveImage: (address) => resolve("raw", address) };
}

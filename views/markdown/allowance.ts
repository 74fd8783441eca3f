import { SECOND } from "../../src/common/time.ts";
import { createPainter, type Painter } from "../diff/syntax.ts";

export type ImageSettings = {
  /** This server's own. */
  origin: string;
  /** Whether a repository's files may load images from any host. */
  inFiles: boolean;
  /** Those from which any text may. */
  hosts: string[];
};

/** What all the Markdown of one page may spend and load. */
export class MarkdownAllowance {
  milliseconds: number = 3 * SECOND;
  readonly paint: Painter = createPainter();
  #loadsFromAnyHost = false;

  constructor(private readonly images: ImageSettings = { origin: "", inFiles: false, hosts: [] }) {}

  mayLoad({ origin, host }: URL, isInFile: boolean): boolean {
    if (origin === this.images.origin || this.images.hosts.includes(host)) return true;
    const mayLoad = isInFile && this.images.inFiles;
    this.#loadsFromAnyHost ||= mayLoad;
    return mayLoad;
  }

  /** For the page's content security policy, once it has been drawn. */
  imageSources(): string[] {
    return this.#loadsFromAnyHost ? ["https:", "http:"] : this.images.hosts;
  }
}

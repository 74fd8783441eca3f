import { Refusal } from "../../common/refusal.ts";
import { LINK } from "../../imports/github/records.ts";
import { fetchAttachment } from "../../imports/github/source/attachments.ts";
import type { Move } from "./move.ts";

/** Sends what is attached to some text, before the text, in which the server then replaces each link. */
export class ImageMover {
  #tried?: Set<string>;

  constructor(private readonly move: Move) {}

  async bring(texts: { body: string }[]): Promise<void> {
    const { move } = this;
    const links = texts.flatMap(({ body }) => body.match(LINK) ?? []).filter((link) => move.source.isAttachment(link));
    for (const link of links) {
      this.#tried ??= new Set((await move.marks("image")).keys());
      if (this.#tried.has(link)) continue;
      this.#tried.add(link);
      await move.outcome.attempt(link, () => this.#bringOne(link));
    }
  }

  async #bringOne(link: string): Promise<void> {
    const { move } = this;
    const file = await fetchAttachment(move.source, link, move.isPrivate);
    if (!file) return move.outcome.note(`${link} stays a link: ${move.source.api.host.name} does not give it out.`);
    await move.relayFile(file.response, "image", { link, name: file.name }).catch((error) => {
      if (!(error instanceof Refusal && error.code === "too_large")) throw error;
      move.outcome.note(`${link} stays a link. ${error.message}`);
    });
  }
}

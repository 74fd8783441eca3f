/** Bytes of a known size, on disk or far away. Nothing is read until they are streamed. A `Blob` is one. */
export type Content = {
  size: number;
  slice(start: number, end: number): Content;
  stream(): ReadableStream<Uint8Array>;
};

export type RangeReader = (start: number, end: number) => Promise<Buffer>;

export function isContent(body: unknown): body is Content {
  return typeof body === "object" && body !== null && "stream" in body;
}

/** For a response. Bun sends a file faster than a stream of it, and with its length. */
export function asBody(content: Content): Blob | ReadableStream<Uint8Array> {
  return content instanceof Blob ? content : content.stream();
}

/** For many small reads near each other, where each would otherwise be a request. */
export function readAhead(content: Content, margin: number): RangeReader {
  let window = { start: 0, end: 0, bytes: Promise.resolve(new ArrayBuffer(0)) };
  return async (start, end) => {
    if (start < window.start || end > window.end) {
      const from = start - (start % margin);
      const to = end + margin;
      window = { start: from, end: to, bytes: new Response(content.slice(from, to).stream()).arrayBuffer() };
    }
    const { start: offset, bytes } = window;
    return Buffer.from(await bytes, start - offset, end - start);
  };
}

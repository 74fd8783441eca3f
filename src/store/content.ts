/** Bun has `ReadableStream.from`, and its types do not. */
const WebStream = ReadableStream as unknown as { from<Item>(items: AsyncIterable<Item>): ReadableStream<Item> };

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

/** A part's size is given, because a file that has gone missing says that it is empty until it is read. */
export type Part = { content: Content; size: number };

/** The parts as one. A range that lies within one part is that part's own, and so is still sent as a file. */
export function concatenated(parts: Part[]): Content {
  if (parts.length <= 1) return parts[0]?.content ?? new Blob([]);
  async function* inOrder(): AsyncGenerator<Uint8Array> {
    for (const { content } of parts) yield* content.stream();
  }
  return {
    size: Math.sumPrecise(parts.map(({ size }) => size)),
    slice: (start, end) => concatenated([...partsBetween(parts, start, end)]),
    stream: () => WebStream.from(inOrder()),
  };
}

function* partsBetween(parts: Part[], start: number, end: number): Generator<Part> {
  let offset = 0;
  for (const { content, size } of parts) {
    const [from, to] = [Math.max(start - offset, 0), Math.min(end - offset, size)];
    if (from < to) yield { content: content.slice(from, to), size: to - from };
    offset += size;
  }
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

// Elysia looks for the path from this character on, so it would find none of our routes at `http://ci/`.
const EARLIEST_PATH = 11;

/** A user name lengthens the address, and changes neither its origin nor its path. */
export function allowShortHost(request: Request): Request {
  const { url } = request;
  if (url.indexOf("/", "https://".length) >= EARLIEST_PATH) return request;
  return Object.defineProperty(request, "url", { value: url.replace("://", "://short@") });
}

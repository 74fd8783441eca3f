// Elysia answers a HEAD by reading the GET's whole body to measure it, and ours may be gigabytes long, or never end.
// So it is shown a GET. Bun still knows better: it sends only the headers, and cancels the body.

export function disguiseHead(request: Request): Request {
  return request.method === "HEAD" ? Object.defineProperty(request, "method", { value: "GET" }) : request;
}

export function isHead(request: Request): boolean {
  return Object.hasOwn(request, "method");
}

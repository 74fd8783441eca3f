// Passes each request through `amend`, at the last point at which each of the runtime's HTTP clients can be reached.
const { channel } = require("node:diagnostics_channel");
const http = require("node:http");
const http2 = require("node:http2");
const { amend } = require("./credentials.cjs");

/** From pairs, a flat list of names and values, or an object. */
function pairsOf(headers) {
  if (!Array.isArray(headers)) return Object.entries(headers ?? {});
  if (Array.isArray(headers[0])) return headers;
  return headers.flatMap((name, index) => (index % 2 === 0 ? [[name, headers[index + 1]]] : []));
}

// Below http.request and https.request, whichever way they were given the headers, and whatever their agent.
const storeHeader = http.ClientRequest.prototype._storeHeader;
http.ClientRequest.prototype._storeHeader = function (firstLine, given, ...rest) {
  const { protocol, host, method, path } = this;
  // The request's own table holds each header as a pair, under its name in lower case.
  const headers = Array.isArray(given) ? pairsOf(given) : Object.values(given ?? {});
  const amended = amend({ protocol, host, method, path, headers });
  if (!amended) return storeHeader.call(this, firstLine, given, ...rest);
  const line = firstLine.replace(path, () => amended.path);
  return storeHeader.call(this, line, amended.headers, ...rest);
};

const connect = http2.connect;
http2.connect = function (authority, ...rest) {
  const session = connect.call(this, authority, ...rest);
  const { protocol = "https:", hostname, host } = typeof authority === "string" ? new URL(authority) : authority;
  const request = session.request;
  session.request = function (given, ...options) {
    const headers = pairsOf(given);
    const { ":method": method = "GET", ":path": path = "/" } = Object.fromEntries(headers);
    const others = headers.filter(([name]) => name !== ":path");
    const amended = amend({ protocol, host: hostname ?? host, method, path, headers: others });
    if (!amended) return request.call(this, given, ...options);
    const target = method === "CONNECT" ? {} : { ":path": amended.path };
    return request.call(this, { ...target, ...Object.fromEntries(amended.headers) }, ...options);
  };
  return session;
};

// Node's fetch and every bundled copy of undici announce their requests here. Exported, or it would be collected.
exports.undiciRequests = channel("undici:request:create");
exports.undiciRequests.subscribe(({ request }) => {
  const { origin, method, path } = request;
  const { protocol, host } = URL.canParse?.(origin) === false || !origin ? {} : new URL(origin);
  // Up to undici 5 the headers are one text.
  const isText = typeof request.headers === "string";
  const headers = isText ? linesToPairs(request.headers) : pairsOf(request.headers);
  const amended = amend({ protocol, host: host ?? request.host, method, path, headers });
  if (!amended) return;
  request.path = amended.path;
  request.headers = isText ? amended.headers.map((pair) => `${pair.join(": ")}\r\n`).join("") : amended.headers.flat();
});

function linesToPairs(text) {
  return [...text.matchAll(/^([^:]+): (.*)\r\n/gm)].map(([, name, value]) => [name, value]);
}

/** For a function that takes what fetch does. */
function guardFetch(send) {
  const guarded = async (target, options) => {
    const request = target instanceof Request ? target : undefined;
    const address = String(request?.url ?? target);
    if (!URL.canParse(address)) return send(target, options);
    const url = new URL(address);
    const headers = [...new Headers(options?.headers ?? request?.headers)];
    if (url.username || url.password)
      headers.push(["authorization", `Basic ${btoa(`${url.username}:${url.password}`)}`]);
    const method = options?.method ?? request?.method ?? "GET";
    const amended = amend({ protocol: url.protocol, host: url.host, method, path: url.pathname + url.search, headers });
    if (!amended) return send(target, options);

    const changes = { ...options, headers: Object.fromEntries(amended.headers) };
    if (!request) return send(url.origin + amended.path, changes);
    const { body, redirect, signal } = request;
    return send(url.origin + amended.path, { method, body, redirect, signal, ...changes });
  };
  return Object.assign(guarded, send);
}

// Bun's fetch is not undici, and Bun puts a module of its own, built on that, in the place of an installed undici.
if (process.versions.bun) {
  const undici = require("undici");
  globalThis.fetch = guardFetch(fetch);
  undici.fetch = guardFetch(undici.fetch);
  undici.request = guardFetch(undici.request);
}

require("node:module").syncBuiltinESMExports();

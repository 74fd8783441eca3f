import type { App } from "../../store/app.ts";

export type Exchange = {
  app: App;
  request: Request;
  url: URL;
  /** The path's `:name` parts, decoded. */
  params: Record<string, string>;
  /** The address that the connection came from. */
  peer: string;
  /** For a request that is held open. It fires when the caller hangs up, or the server begins to stop. */
  leaving: () => AbortSignal;
};

export type Route = {
  method: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** In the syntax of Bun's router: `:name` for one segment, and a last `*` for the rest. */
  path: string;
  /** A Refusal that escapes is answered as the API answers it. */
  handle: (exchange: Exchange) => Response | Promise<Response>;
};

import { messageOf } from "../src/common/refusal.ts";
import { pause, SECOND } from "../src/common/time.ts";
import { PROTOCOL_VERSION, VERSION_HEADER } from "../src/protocol/messages.ts";

const FIRST_RETRY_DELAY = 100;
const LONGEST_RETRY_DELAY = 3 * SECOND;
const LONGEST_REQUEST = 6 * 60 * SECOND;

/** The fault is in a file here that is being sent or written, and waiting for the server would not mend it. */
const FILE_FAULTS = ["ENOENT", "ENOTDIR", "EISDIR", "EACCES", "EROFS", "ENOSPC", "EDQUOT", "ENAMETOOLONG"];

/** The server's final answer. Asking again would get the same one. */
export class ServerRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export type RetryOptions = {
  /** Retries go on until this fires. */
  signal: AbortSignal;
  /** How long one try may take. */
  timeout?: number;
  onRetry?: (reason: string) => void;
  /** Gives up once the server has taken the request this often and failed at it. One that is away is still waited for. */
  mostFaults?: number;
};

/** For what a step waits on, so that a fault which the server repeats fails the step and does not hold its slot. */
export function stepRetries(signal: AbortSignal): RetryOptions {
  return { signal, mostFaults: 6 };
}

/** The server was there, and met an error of its own. */
class ServerFault extends Error {}

/** Speaks the runner protocol under one credential. Every message is safe to send twice, so failures are retried. */
export class Client {
  constructor(
    readonly url: string,
    readonly credential: string,
  ) {}

  call<Reply>(route: string, message: object, retries: RetryOptions): Promise<Reply> {
    return this.exchange(route, message, retries, (response) => response.json() as Promise<Reply>);
  }

  /** `read` is inside the retry, because a connection can break after the headers have come. */
  async exchange<Result>(
    route: string,
    message: object,
    { signal, timeout = LONGEST_REQUEST, onRetry, mostFaults = Number.POSITIVE_INFINITY }: RetryOptions,
    read: (response: Response) => Promise<Result>,
  ): Promise<Result> {
    const body = message instanceof Blob ? message : JSON.stringify(message);
    let faults = 0;
    for (let delay = FIRST_RETRY_DELAY; ; delay = Math.min(delay * 2, LONGEST_RETRY_DELAY)) {
      let response: Response | undefined;
      try {
        response = await this.#post(route, body, AbortSignal.any([signal, AbortSignal.timeout(timeout)]));
        return await read(response);
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof ServerRefusal || FILE_FAULTS.includes((error as NodeJS.ErrnoException).code ?? "")) {
          throw error;
        }
        if ((response || error instanceof ServerFault) && ++faults >= mostFaults) {
          throw new Error(
            `The server failed ${faults} times to answer ${route}, and its log says why. ${messageOf(error)}`,
          );
        }
        onRetry?.(messageOf(error));
      }
      await pause(delay, signal);
    }
  }

  async #post(route: string, body: string | Blob, signal: AbortSignal): Promise<Response> {
    const headers = {
      authorization: `Bearer ${this.credential}`,
      "content-type": body instanceof Blob ? "application/octet-stream" : "application/json",
      [VERSION_HEADER]: String(PROTOCOL_VERSION),
    };
    const response = await fetch(`${this.url}/api/runner/${route}`, { method: "POST", headers, body, signal });
    if (response.ok) return response;

    const reply = (await response.json().catch(() => undefined)) as { error?: { message?: string } } | undefined;
    const message = reply?.error?.message ?? `${this.url} answered ${response.status}.`;
    if (response.status === 500) throw new ServerFault(message);
    const isTemporary = response.status >= 500 || response.status === 429 || response.status === 408;
    throw isTemporary ? new Error(message) : new ServerRefusal(response.status, message);
  }
}

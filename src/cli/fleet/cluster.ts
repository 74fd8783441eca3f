// As much of the Kubernetes API as the controller uses, in one namespace.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SECOND } from "../../common/time.ts";

export type Condition = { type: string; status: string; reason?: string; message?: string; lastTransitionTime: string };
export type Metadata = { name: string; uid: string; labels?: Record<string, string>; deletionTimestamp?: string };
export type KubeJob = { metadata: Metadata; spec: { suspend?: boolean }; status?: { conditions?: Condition[] } };
export type KubeEvent = { reason: string; message: string; involvedObject: { uid: string } };

type ContainerState = { reason?: string; message?: string; exitCode?: number };
export type ContainerStatus = { name: string; state?: { waiting?: ContainerState; terminated?: ContainerState } };

export type Pod = {
  metadata: Metadata;
  status: {
    message?: string;
    conditions?: Condition[];
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
  };
};

type Resources = { jobs: KubeJob; pods: Pod; events: KubeEvent; secrets: { metadata: Metadata } };
type Kind = keyof Resources;

const TIMEOUT = 30 * SECOND;

export class KubernetesRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export class Cluster {
  /** `credentials` is a folder laid out as a service account's is. */
  constructor(
    private readonly url: string,
    private readonly credentials: string,
    readonly namespace: string,
  ) {}

  async list<Of extends Kind>(kind: Of, selectors: Record<string, string>): Promise<Resources[Of][]> {
    return (await this.#send<{ items: Resources[Of][] }>("GET", kind, `?${new URLSearchParams(selectors)}`)).items;
  }

  create<Of extends Kind>(kind: Of, resource: object): Promise<Resources[Of]> {
    // A misspelt key in a template is then refused rather than dropped.
    return this.#send("POST", kind, "?fieldValidation=Strict", resource);
  }

  async resume({ metadata }: KubeJob): Promise<void> {
    await this.#send("PATCH", "jobs", `/${metadata.name}`, { spec: { suspend: false } });
  }

  /** Its pod and its Secret go with it. */
  async remove({ metadata: { name, uid } }: KubeJob): Promise<void> {
    const options = { propagationPolicy: "Background", preconditions: { uid } };
    await this.#send("DELETE", "jobs", `/${name}`, options).catch((error) => {
      if (!(error instanceof KubernetesRefusal && error.status === 404)) throw error;
    });
  }

  async #send<Reply>(method: string, kind: Kind, rest: string, body?: object): Promise<Reply> {
    // Read each time, because the kubelet replaces the token before it expires.
    const read = (name: string): string => readFileSync(join(this.credentials, name), "utf8").trim();
    const group = kind === "jobs" ? "apis/batch/v1" : "api/v1";
    const response = await fetch(`${this.url}/${group}/namespaces/${this.namespace}/${kind}${rest}`, {
      method,
      headers: {
        authorization: `Bearer ${read("token")}`,
        "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
      },
      body: body && JSON.stringify(body),
      tls: { ca: read("ca.crt") },
      signal: AbortSignal.timeout(TIMEOUT),
    });
    const reply = (await response.json().catch(() => ({}))) as { message?: string };
    if (response.ok) return reply as Reply;
    throw new KubernetesRefusal(response.status, reply.message ?? `${this.url} answered ${response.status}.`);
  }
}

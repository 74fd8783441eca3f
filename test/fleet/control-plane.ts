import { generateKeyPairSync, randomUUID } from "node:crypto";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { Daemons, freePorts } from "../support/daemons.ts";
import { PROJECT, scratchFolder, writeFiles } from "../support/shell.ts";

export const MANIFESTS = parseAllDocuments(await Bun.file(join(PROJECT, "docs/deploy/kubernetes.yaml")).text()).map(
  (document) => document.toJS(),
);

/** Kubernetes on loopback with the shipped manifests applied. It has no node, so its pods never run. */
export async function startControlPlane() {
  const folder = await scratchFolder();
  const daemons = new Daemons(folder.path);
  const [clients, peers, api] = freePorts(3);
  const url = `https://127.0.0.1:${api}`;
  const etcd = `http://127.0.0.1:${clients}`;
  const peer = `http://127.0.0.1:${peers}`;
  const token = randomUUID();
  const authority = join(folder.path, "certificates/apiserver.crt");
  const kubeconfig = {
    ...{ apiVersion: "v1", kind: "Config", "current-context": "test" },
    clusters: [{ name: "test", cluster: { server: url, "certificate-authority": authority } }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
  };
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  await writeFiles(folder.path, {
    "accounts.key": privateKey.export({ type: "pkcs1", format: "pem" }),
    "tokens.csv": `${token},admin,1,system:masters\n`,
    kubeconfig: JSON.stringify(kubeconfig),
  });

  /** A refusal throws "403 The message". */
  async function send(method, path, body, bearer = token) {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const headers = { authorization: `Bearer ${bearer}`, "content-type": type };
    const tls = { ca: await Bun.file(authority).text() };
    const response = await fetch(url + path, { method, headers, tls, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
    return response.json();
  }

  const stop = () => daemons.stop().then(folder[Symbol.asyncDispose]);
  try {
    await daemons.start(["etcd"], {
      ...{ "listen-client-urls": etcd, "advertise-client-urls": etcd, "listen-peer-urls": peer },
      ...{ "initial-advertise-peer-urls": peer, "initial-cluster": `default=${peer}` },
    });
    const flags = {
      ...{ "bind-address": "127.0.0.1", "advertise-address": "127.0.0.1", "secure-port": api, "etcd-servers": etcd },
      ...{ "cert-dir": "certificates", "token-auth-file": "tokens.csv", "authorization-mode": "RBAC" },
      ...{ "service-account-key-file": "accounts.key", "service-account-signing-key-file": "accounts.key" },
      ...{
        "service-account-issuer": url,
        "endpoint-reconciler-type": "none",
        "service-cluster-ip-range": "10.0.0.0/24",
      },
    };
    await daemons.start(["kube-apiserver"], flags, () => send("GET", "/api/v1/namespaces/default"));
    const common = { kubeconfig: "kubeconfig", "leader-elect": false, "secure-port": 0 };
    await daemons.start(["kube-controller-manager"], { ...common, controllers: "job,garbagecollector,serviceaccount" });
    await daemons.start(["kube-scheduler"], common);
    for (const manifest of MANIFESTS) await send("POST", `${collectionOf(manifest)}?fieldValidation=Strict`, manifest);
  } catch (error) {
    await stop();
    throw error;
  }

  const { status } = await send("POST", "/api/v1/namespaces/reviewos/serviceaccounts/controller/token", { spec: {} });
  const credentials = join(folder.path, "controller");
  await writeFiles(credentials, { token: status.token, "ca.crt": await Bun.file(authority).text() });
  return { url, folder: folder.path, credentials, controllerToken: status.token, send, stop };
}

function collectionOf({ apiVersion, kind, metadata: { namespace } }) {
  const group = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
  return `${group}${namespace ? `/namespaces/${namespace}` : ""}/${kind.toLowerCase()}s`;
}

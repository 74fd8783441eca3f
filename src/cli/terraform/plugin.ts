// The provider as a process: Terraform starts it, reads one line that says where it listens, and speaks gRPC there.
import { X509Certificate } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { type handleUnaryCall, Server, ServerCredentials } from "@grpc/grpc-js";
import protobuf from "protobufjs";
import { generate } from "selfsigned";
import { messageOf } from "../../common/refusal.ts";
import { SECOND } from "../../common/time.ts";
import protocol from "./protocol.proto" with { type: "text" };
import { failure, Provider } from "./provider.ts";

const COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const PLUGIN_VERSION = 1;
const PROTOCOL_VERSION = 6;

export async function servePlugin(): Promise<void> {
  if (process.env.TF_PLUGIN_MAGIC_COOKIE !== COOKIE) {
    console.error(
      "This is the provider, which Terraform or OpenTofu starts. Install it with: reviewos terraform install",
    );
    process.exit(1);
  }
  // Only this user can enter the folder, which is what keeps others from the socket.
  const folder = mkdtempSync(join(process.env.PLUGIN_UNIX_SOCKET_DIR ?? tmpdir(), "plugin-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  // Ctrl-C reaches this process too, and Terraform then lets the changes in hand finish.
  process.on("SIGINT", () => {});
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || process.exit(1), SECOND);

  const socket = join(folder, "socket");
  const { credentials, certificate } = await secure();
  const server = createServer(new Provider());
  await promisify(server.bindAsync).call(server, `unix:${socket}`, credentials);
  console.log([PLUGIN_VERSION, PROTOCOL_VERSION, "unix", socket, "grpc", certificate].join("|"));
}

/** Terraform insists on TLS if it has sent a certificate of its own, and trusts the one that it is given back. */
async function secure(): Promise<{ credentials: ServerCredentials; certificate: string }> {
  if (!process.env.PLUGIN_CLIENT_CERT) return { credentials: ServerCredentials.createInsecure(), certificate: "" };
  const { cert, private: key } = await generate([{ name: "commonName", value: "localhost" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames: [{ type: 2, value: "localhost" }] }],
  });
  return {
    credentials: ServerCredentials.createSsl(null, [{ cert_chain: Buffer.from(cert), private_key: Buffer.from(key) }]),
    certificate: new X509Certificate(cert).raw.toBase64({ omitPadding: true }),
  };
}

function createServer(provider: Provider): Server {
  const server = new Server();
  const { root } = protobuf.parse(protocol);
  const register = (
    path: string,
    request: protobuf.Type,
    reply: protobuf.Type,
    answer: (message: never) => unknown,
  ): void => {
    const handle: handleUnaryCall<object, object> = (call, respond) => {
      Promise.try(answer, call.request as never)
        .catch((error) => failure(messageOf(error)))
        .then((message) => respond(null, message as object));
    };
    const write = (message: object): Buffer => Buffer.from(reply.encode(reply.fromObject(message)).finish());
    server.register(path, handle, write, (bytes) => request.decode(bytes), "unary");
  };

  for (const { name, requestType, responseType } of root.lookupService("Provider").methodsArray) {
    const answer = (message: never): unknown => provider[name as keyof Provider](message);
    register(`/tfplugin6.Provider/${name}`, root.lookupType(requestType), root.lookupType(responseType), answer);
  }
  const nothing = root.lookupType("Nothing");
  register("/plugin.GRPCController/Shutdown", nothing, nothing, () => {
    server.tryShutdown(() => process.exit(0));
    return {};
  });
  return server;
}

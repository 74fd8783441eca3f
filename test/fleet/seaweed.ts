import { join } from "node:path";
import { S3Client } from "bun";
import { Daemons, freePorts } from "../support/daemons.ts";
import { scratchFolder } from "../support/shell.ts";

const accessKeyId = "test-key";
const secretAccessKey = "test-secret";

/** A real SeaweedFS on loopback. `settings(prefix)` points a server at its one bucket. */
export async function startSeaweed() {
  const folder = await scratchFolder();
  const daemons = new Daemons(folder.path);
  const credentials = [{ accessKey: accessKeyId, secretKey: secretAccessKey }];
  const identities = [{ name: "test", credentials, actions: ["Admin", "Read", "Write", "List"] }];
  await Bun.write(join(folder.path, "s3.json"), JSON.stringify({ identities }));

  const names = ["master", "volume", "filer", "s3"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = Object.fromEntries(freePorts(names.length).map((port, index) => [names[index], port]));
  const endpoint = `http://127.0.0.1:${ports["s3.port"]}`;
  const bucket = new S3Client({ endpoint, bucket: "blobs", region: "us-east-1", accessKeyId, secretAccessKey });
  const flags = {
    ...{ dir: folder.path, ip: "127.0.0.1", "ip.bind": "127.0.0.1", ...ports },
    ...{ "master.telemetry": false, "master.peers": "none", "master.volumeSizeLimitMB": 256, "volume.max": 40 },
    ...{ s3: true, "s3.config": "s3.json", "s3.port.iceberg": 0 },
    ...{ "filer.localSocket": join(folder.path, "filer.sock"), "s3.localSocket": join(folder.path, "s3.sock") },
  };
  // An administrator's first write creates the bucket.
  await daemons.start(["weed", "server"], flags, () => bucket.write("ready", "yes"));

  return {
    keys: async (prefix) => ((await bucket.list({ prefix })).contents ?? []).map(({ key }) => key),
    settings: (prefix) => ({
      s3_url: `${endpoint}/blobs/${prefix}`,
      s3_access_key_id: accessKeyId,
      s3_secret_access_key: secretAccessKey,
    }),
    stop: () => daemons.stop().then(folder[Symbol.asyncDispose]),
  };
}

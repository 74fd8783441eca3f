// `container` and each of `services`, with their expressions filled in.
import { isObject, type Json, mapValues } from "../../src/common/json.ts";
import { quote } from "../../src/common/words.ts";
import { toText } from "../../src/workflow/expressions/values.ts";
import { imageOf } from "../../src/workflow/images.ts";
import type { Variables } from "../machine/machine.ts";
import { type Option, parseOptions, splitWords } from "./options.ts";

/** Without `outer`, any free port will do. */
export type Port = { inner: number; outer?: number; protocol: string };

export type ContainerDefinition = {
  image: string;
  env: Variables;
  ports: Port[];
  volumes: string[];
  options: Option[];
  credentials?: { username: string; password: string };
  /** Only a service has one. */
  command: string[];
};

const IMAGE = /^([a-z\d][\w.-]*(:\d+)?\/)?[a-z\d][\w./-]*(:\w[\w.-]*)?(@sha256:[a-f\d]{64})?$/i;
// podman would read these as places on the runner's own disk.
const TRANSPORT = /^(dir|oci|sif|tarball|ostree|containers-storage|(oci|docker)-(archive|daemon)):/i;

export function requireImageName(image: string): string {
  if (IMAGE.test(image) && !TRANSPORT.test(image)) return image;
  throw new Error(`${quote(image)} is not an image's name. Write one like node:22 or ghcr.io/owner/name:tag.`);
}

/** Nothing if the image is empty, which is how a matrix turns a container off. */
export function readDefinition(written: Json | undefined, extraOptions: string[]): ContainerDefinition | undefined {
  const image = imageOf(written);
  if (!image) return undefined;
  const { env, ports, volumes, options, credentials, entrypoint, command } = isObject(written) ? written : {};
  const all = parseOptions(toText(options), extraOptions);
  const valuesOf = (wanted: string): string[] =>
    all.flatMap(({ name, value = "" }) => (name === wanted ? [value] : []));
  const texts = (list: Json | undefined): string[] => [list ?? []].flat().map(toText).filter(Boolean);
  const { username, password } = mapValues(isObject(credentials) ? credentials : {}, toText);
  return {
    image: requireImageName(image),
    env: {
      ...Object.fromEntries(valuesOf("--env").map((pair) => pair.split(/=(.*)/s))),
      ...mapValues(isObject(env) ? env : {}, toText),
    },
    ports: [...texts(ports), ...valuesOf("--publish")].map(readPort),
    volumes: [...texts(volumes), ...valuesOf("--volume")],
    options: [
      ...all.filter(({ name }) => !["--env", "--publish", "--volume"].includes(name)),
      ...(entrypoint ? [{ name: "--entrypoint", value: toText(entrypoint) }] : []),
    ],
    credentials: username && password ? { username, password } : undefined,
    command: splitWords(toText(command)),
  };
}

export function optionValue({ options }: ContainerDefinition, wanted: string): string | undefined {
  return options.findLast(({ name }) => name === wanted)?.value;
}

/** An address in front is passed over: a port is only ever published on loopback. */
function readPort(text: string): Port {
  const [, outer = "", inner = "", protocol = "tcp"] =
    /^(?:(?:[\d.]+:)?(\d*):)?(\d+)(?:\/(tcp|udp))?$/.exec(text.trim()) ?? [];
  if (!Number(inner) || Math.max(Number(inner), Number(outer)) > 65_535) {
    throw new Error(`${quote(text)} is not a port. Write one like 5432 or 15432:5432.`);
  }
  return { inner: Number(inner), outer: Number(outer) || undefined, protocol };
}

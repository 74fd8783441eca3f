import { expect, test } from "bun:test";
import fc from "fast-check";
import { readDefinition } from "../../runner/containers/definition.ts";
import { splitWords } from "../../runner/containers/options.ts";
import { readVolume } from "../../runner/containers/volumes.ts";
import { shellQuote } from "../../runner/machine/programs.ts";
import { serviceOf } from "../../src/workflow/images.ts";
import { holds } from "../support/properties.ts";

test.each([
  ['--health-cmd "pg_isready -U app" -e A=b', ["--health-cmd", "pg_isready -U app", "-e", "A=b"]],
  [`--cmd='a "b"' "" c\\ d "\\"$X\\""`, ['--cmd=a "b"', "", "c d", '"$X"']],
  ["one \\\n  two\r\nthree", ["one", "two", "three"]],
])("%j is split as a shell would", (text, words) => {
  expect(splitWords(text)).toEqual(words);
});

test("quoted words come back as they were", () => {
  holds(
    fc.property(fc.array(fc.string({ unit: "binary-ascii" })), (words) => {
      expect(splitWords(words.map(shellQuote).join(" "))).toEqual(words);
    }),
  );
});

test("options that have a key of their own are put with it", () => {
  const options = "-e A=b=c -p 80 -v data:/data --cpus 2 --init --gpus all --privileged";
  expect(
    readDefinition({ image: "node:22", options, ports: ["0.0.0.0:53:5353/udp"] }, ["--gpus", "--privileged"]),
  ).toMatchObject({
    env: { A: "b=c" },
    ports: [
      { outer: 53, inner: 5353, protocol: "udp" },
      { inner: 80, outer: undefined },
    ],
    volumes: ["data:/data"],
    options: [
      { name: "--cpus", value: "2" },
      { name: "--init" },
      { name: "--gpus", value: "all" },
      { name: "--privileged" },
    ],
  });
});

test.each([
  [{ options: "--privileged" }, '"--privileged" is not allowed'],
  [{ options: "--network=host" }, '"--network" is not allowed'],
  [{ options: "--init --mount type=bind" }, '"--mount" is not allowed'],
  [{ options: "--init other-image" }, '"other-image" is not allowed'],
  [{ options: "-e RUNNERS_OWN" }, "NAME=value"],
  [{ options: "--memory" }, "needs a value"],
  [{ options: '--health-cmd "open' }, "never closed"],
  [{ ports: ["70000:80"] }, "is not a port"],
  [{ image: "--privileged" }, "is not an image's name"],
  [{ image: "oci-archive:file" }, "is not an image's name"],
])("%j is refused", (keys, words) => {
  expect(() => readDefinition({ image: "node", ...keys }, [])).toThrow(words);
});

test.each([
  ["/data", { target: "/data", mode: "rw" }],
  ["name:/data:ro", { source: "name", target: "/data", mode: "ro" }],
  ["/a:/b:rw,z", { source: "/a", target: "/b", mode: "rw" }],
])("the volume %s", (text, volume) => {
  expect(readVolume(text)).toEqual(volume);
});

test.each(["../up:/data", "/a:/b:U", "name"])("%s is not a volume", (text) => {
  expect(() => readVolume(text)).toThrow("is not a volume");
});

test.each([
  ["postgres:16-alpine", "postgres"],
  ["localhost:5000/library/Redis@sha256:00", "redis"],
  ["bitnami/postgresql", "postgres"],
  ["mongo:7", "mongodb"],
])("%s means %s", (image, service) => {
  expect(serviceOf(image)).toBe(service);
});

import { expect, test } from "bun:test";
import { sharedInstance } from "../support/scene.ts";

const shared = sharedInstance();

async function setSecret(extra) {
  const repository = await shared.instance.repository();
  const sent = repository.post("/api/repos/secrets", { name: "KEY", value: "the key", ...extra });
  const refusal = await sent.then(() => undefined, String);
  const { secrets } = await repository.get("/api/repos/secrets");
  return { refusal, stored: secrets.length };
}

test.each(["enviroment", "environments", "Environment", "enviornment"])("the field %s is refused", async (field) => {
  const refusal = expect.stringContaining(`422 ${field}: is not a field here. Did you mean "environment"?`);
  expect(await setSecret({ [field]: "live" })).toEqual({ refusal, stored: 0 });
});

test.each(["comment", "values"])("the field %s, which stands for none that is missing, is ignored", async (field) => {
  expect(await setSecret({ [field]: "live" })).toEqual({ refusal: undefined, stored: 1 });
});

// The keys that sign identity tokens and steps. Each purpose has its own, so one statement cannot pass for the other.
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { LruCache } from "../common/lru-cache.ts";
import { DAY } from "../common/time.ts";
import type { KeySet } from "../protocol/signatures.ts";
import type { App } from "../store/app.ts";

export const KEY_PURPOSES = ["identity", "steps"] as const;
export type KeyPurpose = (typeof KEY_PURPOSES)[number];

export type SigningKey = { id: string; privateKey: KeyObject };

// RS256 is what every cloud verifies. Steps are signed at each claim, and Ed25519 is far quicker at that.
const KINDS = {
  identity: { alg: "RS256", generate: () => generateKeyPairSync("rsa", { modulusLength: 2048 }) },
  steps: { alg: "EdDSA", generate: () => generateKeyPairSync("ed25519") },
};

/** How long a key that has been rotated out stays published, for what it has signed already. */
const RETIREMENT = DAY;

/** The time of its retirement is part of the place, so that a key cannot be brought back by editing its row. */
function placeOf(purpose: KeyPurpose, id: string, retiredAt: number | null): string {
  return `signing key/${purpose}/${id}/${retiredAt}`;
}

const parsed = new LruCache<string, KeyObject>(20);

type StoredKey = SigningKey & { pem: string; retiredAt: number | null };

function genuineKeys(app: App, purpose: KeyPurpose): StoredKey[] {
  const rows = app.db.all<{ id: string; sealed: string; retiredAt: number | null }>(
    "SELECT * FROM signing_keys WHERE purpose = $purpose AND coalesce(retiredAt, $now) > $now - $retirement",
    { purpose, now: app.now(), retirement: RETIREMENT },
  );
  return rows.flatMap(({ id, sealed, retiredAt }) => {
    const pem = app.key.tryOpen(placeOf(purpose, id, retiredAt), sealed);
    return pem ? { id, pem, retiredAt, privateKey: parsed.get(pem, () => createPrivateKey(pem)) } : [];
  });
}

/** The key that signs now. It is made on first use. */
export function signingKey(app: App, purpose: KeyPurpose): SigningKey {
  return genuineKeys(app, purpose).find(({ retiredAt }) => retiredAt === null) ?? rotateSigningKey(app, purpose);
}

export function rotateSigningKey(app: App, purpose: KeyPurpose): SigningKey {
  const { privateKey } = KINDS[purpose].generate();
  const store = (id: string, pem: string, retiredAt: number | null): void => {
    const row = { id, purpose, retiredAt, sealed: app.key.seal(placeOf(purpose, id, retiredAt), pem) };
    app.db.insert("signing_keys", row);
  };
  return app.db.transaction(() => {
    const earlier = genuineKeys(app, purpose);
    app.db.run("DELETE FROM signing_keys WHERE purpose = $purpose", { purpose });
    for (const { id, pem, retiredAt } of earlier) store(id, pem, retiredAt ?? app.now());
    const id = crypto.randomUUID();
    store(id, privateKey.export({ type: "pkcs8", format: "pem" }).toString(), null);
    return { id, privateKey };
  });
}

export function publishedKeys(app: App, purpose: KeyPurpose): KeySet {
  signingKey(app, purpose);
  const keys = genuineKeys(app, purpose).map(({ id, privateKey }) => {
    return { ...createPublicKey(privateKey).export({ format: "jwk" }), kid: id, alg: KINDS[purpose].alg, use: "sig" };
  });
  return { keys };
}

import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { refuse } from "../common/refusal.ts";

const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** The secret from which everything at rest is encrypted and every credential is hashed. */
export class ApplicationKey {
  readonly #sealing: Buffer;
  readonly #hashing: Buffer;

  constructor(material: Buffer) {
    this.#sealing = Buffer.from(hkdfSync("sha256", material, "", "sealing", KEY_BYTES));
    this.#hashing = Buffer.from(hkdfSync("sha256", material, "", "hashing", KEY_BYTES));
  }

  static create(file: string): void {
    const draft = `${file}.${process.pid}`;
    writeFileSync(draft, `${randomBytes(KEY_BYTES).toString("hex")}\n`, { mode: 0o600, flush: true });
    try {
      // A link never replaces a file, so two processes starting together end up with the same key.
      linkSync(draft, file);
    } catch (error) {
      if (!existsSync(file)) throw error;
    } finally {
      rmSync(draft);
    }
  }

  static read(file: string): ApplicationKey {
    const material = existsSync(file) ? Buffer.from(readFileSync(file, "utf8").trim(), "hex") : undefined;
    if (material?.length === KEY_BYTES) return new ApplicationKey(material);
    return refuse("invalid", `${file} is missing or damaged. Restore it from a backup: tokens and secrets need it.`);
  }

  /** A keyed hash. `purpose` keeps a digest made for one use from being accepted for another. */
  digest(purpose: string, text: string): string {
    return createHmac("sha256", this.#hashing).update(`${purpose}\0${text}`).digest("base64url");
  }

  /** Encrypts text for one place, so that a value copied to another row does not open there. */
  seal(place: string, text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#sealing, nonce).setAAD(Buffer.from(place));
    const encrypted = Buffer.concat([cipher.update(text, "utf8"), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), encrypted]).toString("base64");
  }

  /** Throws if the value was altered, moved, or sealed under another key. */
  open(place: string, sealed: string): string {
    const bytes = Buffer.from(sealed, "base64");
    const nonce = bytes.subarray(0, NONCE_BYTES);
    const decipher = createDecipheriv("aes-256-gcm", this.#sealing, nonce, { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(place)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
  }
}

/** A new credential. The prefix tells a reader, and a secret scanner, what kind it is. */
export function newCredential(prefix: string): string {
  return `${prefix}_${randomBytes(24).toString("hex")}`;
}

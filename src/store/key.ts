import { createHmac, randomBytes } from "node:crypto";
import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { refuse } from "../common/refusal.ts";
import { decrypt, encrypt, newKey } from "./cipher.ts";
import type { Db } from "./database.ts";

/** The first sealing key encrypts. Those after it still open what was encrypted before a rotation. */
type Ring = { hashing: string; sealing: [string, ...string[]] };

const RING_PLACE = "keyring";

/**
 * Encrypts what is at rest, and hashes credentials. The key in the file does neither itself: it opens a ring of working
 * keys in the database, so that it can be replaced without ending every token.
 */
export class ApplicationKey {
  #opened: { sealed: string; ring: Ring } | undefined;
  readonly #hashing: Buffer;

  constructor(
    private readonly db: Db,
    private readonly file: string,
  ) {
    if (!this.#sealedRing()) db.transaction(() => this.#sealedRing() ?? this.#create());
    this.#hashing = Buffer.from(this.#ring().hashing, "hex");
  }

  /** A keyed hash. `purpose` keeps a digest made for one use from being accepted for another. */
  digest(purpose: string, text: string): string {
    return createHmac("sha256", this.#hashing).update(`${purpose}\0${text}`).digest("base64url");
  }

  /** Encrypts text for one place, so that a value copied to another row does not open there. */
  seal(place: string, text: string): string {
    return encrypt(this.#ring().sealing[0], place, text);
  }

  /** Nothing if the value was altered, moved, or sealed by another instance. */
  tryOpen(place: string, sealed: string): string | undefined {
    return decrypt(this.#ring().sealing, place, sealed);
  }

  open(place: string, sealed: string): string {
    return this.tryOpen(place, sealed) ?? refuse("conflict", `The value stored for ${place} cannot be decrypted.`);
  }

  /** The file holds both keys while the ring changes hands, so a crash at any point leaves one that opens it. */
  rotate(): void {
    const key = newKey();
    this.db.transaction(() => {
      const { hashing, sealing } = this.#ring();
      writeKeys(this.file, [key, ...readKeys(this.file)]);
      this.#store(key, { hashing, sealing: [newKey(), ...sealing] });
    });
    // Under the lock again, in case another rotation has come between.
    this.db.transaction(() => {
      const opensRing = (one: string): boolean => decrypt([one], RING_PLACE, this.#sealedRing() ?? "") !== undefined;
      writeKeys(this.file, readKeys(this.file).filter(opensRing));
    });
  }

  #create(): void {
    if (!existsSync(this.file)) writeKeys(this.file, [newKey()]);
    this.#store(readKeys(this.file)[0] ?? this.#refuse(), { hashing: newKey(), sealing: [newKey()] });
  }

  #store(key: string, ring: Ring): void {
    const sealed = encrypt(key, RING_PLACE, JSON.stringify(ring));
    this.db.run("REPLACE INTO keyring (id, sealed) VALUES (1, $sealed)", { sealed });
  }

  /** The row is looked at every time, because another process may have rotated the key. */
  #ring(): Ring {
    const sealed = this.#sealedRing() ?? "";
    if (this.#opened?.sealed !== sealed) {
      this.#opened = { sealed, ring: JSON.parse(decrypt(readKeys(this.file), RING_PLACE, sealed) ?? this.#refuse()) };
    }
    return this.#opened.ring;
  }

  #sealedRing(): string | undefined {
    return this.db.column<string>("SELECT sealed FROM keyring")[0];
  }

  #refuse(): never {
    const fix = "Restore it from the same backup as the database: tokens and secrets need it.";
    return refuse("invalid", `${this.file} is missing, damaged, or not this database's. ${fix}`);
  }
}

function readKeys(file: string): string[] {
  return existsSync(file) ? (readFileSync(file, "utf8").match(/\b[\da-f]{64}\b/gi) ?? []) : [];
}

function writeKeys(file: string, keys: string[]): void {
  writeFileSync(`${file}.new`, `${keys.join("\n")}\n`, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
  const folder = openSync(dirname(file), "r");
  fsyncSync(folder);
  closeSync(folder);
}

/** A new credential. The prefix tells a reader, and a secret scanner, what kind it is. */
export function newCredential(prefix: string): string {
  return `${prefix}_${randomBytes(24).toString("hex")}`;
}

// Time-based codes (RFC 6238) from an authenticator app, and recovery codes for when the app is lost.

import { randomBytes } from "node:crypto";
import type { TOTP } from "otpauth";
import { refuse } from "../common/refusal.ts";
import type { App } from "../store/app.ts";
import type { PreparedChange } from "../store/changes.ts";
import type { Db } from "../store/database.ts";
import type { Account } from "./accounts.ts";
import { countLoginAttempt } from "./login-throttle.ts";

type Factor = { sealedSecret: string; lastStep: number | null };

const SECRET_BYTES = 20;
const RECOVERY_CODES = 10;

function factorOf(db: Db, { id }: Account): Factor | undefined {
  return db.get("SELECT sealedSecret, lastStep FROM second_factors WHERE userId = $id", { id });
}

export function hasSecondFactor(db: Db, user: Account): boolean {
  return typeof factorOf(db, user)?.lastStep === "number";
}

export function countRecoveryCodes(db: Db, { id }: Account): number {
  return db.column<number>("SELECT count(*) FROM recovery_codes WHERE userId = $id", { id })[0] ?? 0;
}

/** It is not asked for until `finishEnrolment` has seen a code from it. */
export function beginEnrolment(app: App, user: Account): void {
  if (hasSecondFactor(app.db, user)) refuse("conflict", "You have a second factor already. Turn it off first.");
  const sealedSecret = app.key.seal(`second factor ${user.id}`, randomBytes(SECRET_BYTES).toString("hex"));
  const sql = "REPLACE INTO second_factors (userId, sealedSecret) VALUES ($id, $sealedSecret)";
  app.db.run(sql, { id: user.id, sealedSecret });
}

/** What to give the authenticator app. Once the factor is in use, its secret is never shown again. */
export async function pendingEnrolment(app: App, user: Account): Promise<{ secret: string; uri: string } | null> {
  const factor = factorOf(app.db, user);
  if (factor?.lastStep !== null) return null;
  const generator = await generatorFor(app, user, factor);
  return { secret: generator.secret.base32, uri: generator.toString() };
}

/** Returns the recovery codes, which are kept only as digests. */
export function finishEnrolment(app: App, user: Account, spendCode: PreparedChange): string[] {
  if (factorOf(app.db, user)?.lastStep !== null) refuse("conflict", "No second factor is being set up.");
  spendCode();
  const codes = Array.from({ length: RECOVERY_CODES }, () => randomBytes(6).toString("hex"));
  for (const each of codes) {
    app.db.insert("recovery_codes", { userId: user.id, digest: app.key.digest("recovery code", each) });
  }
  return codes.map((each) => `${each.slice(0, 6)}-${each.slice(6)}`);
}

/** Takes either kind of code, and counts the try at once. What it returns spends the code, so that it cannot work twice. */
export async function prepareCode(app: App, user: Account, typed: string): Promise<PreparedChange> {
  const forgive = countLoginAttempt(app, [{ subject: `second factor of ${user.id}`, most: 10 }]);
  const code = typed.replace(/[\s-]/g, "").toLowerCase();
  const step = await timeStepOf(app, user, code);
  return () => {
    if (!spendRecoveryCode(app, user, code) && !spendTimeStep(app.db, user, step)) {
      refuse("forbidden", "That code is wrong, or has been used. Wait for the next one, and check the device's clock.");
    }
    forgive();
  };
}

export function removeSecondFactor(db: Db, { id }: Account): void {
  db.run("DELETE FROM second_factors WHERE userId = $id", { id });
}

function spendRecoveryCode(app: App, { id }: Account, code: string): boolean {
  const sql = "DELETE FROM recovery_codes WHERE userId = $id AND digest = $digest";
  return app.db.run(sql, { id, digest: app.key.digest("recovery code", code) }) > 0;
}

async function timeStepOf(app: App, user: Account, code: string): Promise<number | undefined> {
  const factor = factorOf(app.db, user);
  if (!factor || !/^\d{6}$/.test(code)) return undefined;
  const generator = await generatorFor(app, user, factor);
  const timestamp = app.now();
  const drift = generator.validate({ token: code, timestamp, window: 1 });
  return drift === null ? undefined : generator.counter({ timestamp }) + drift;
}

function spendTimeStep(db: Db, { id }: Account, step: number | undefined): boolean {
  const sql = "UPDATE second_factors SET lastStep = $step WHERE userId = $id AND coalesce(lastStep, 0) < $step";
  return db.run(sql, { id, step }) > 0;
}

async function generatorFor(app: App, user: Account, { sealedSecret }: Factor): Promise<TOTP> {
  const otp = await import("otpauth");
  const secret = otp.Secret.fromHex(app.key.open(`second factor ${user.id}`, sealedSecret));
  return new otp.TOTP({ issuer: new URL(app.url).hostname, label: user.name, secret });
}

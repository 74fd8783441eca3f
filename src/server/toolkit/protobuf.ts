// As much of protobuf as the cache service's messages take: flat ones, of texts, numbers and booleans.
import { refuse } from "../../common/refusal.ts";

/** The names of a message's fields, by their numbers. A name that ends in `[]` is of a list. */
export type FieldNames = Record<number, string>;

const VARINT = 0;
const DELIMITED = 2;

/** A field that has no name here is passed over. */
export function decodeMessage(bytes: Buffer, names: FieldNames): Record<string, unknown> {
  const message: Record<string, unknown> = {};
  let position = 0;
  const malformed = (): never => refuse("invalid", "The body is not a protobuf message of this method.");
  const readNumber = (): number => {
    for (let value = 0, shift = 0; shift < 64; shift += 7) {
      const byte = bytes[position++] ?? malformed();
      value += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return value;
    }
    return malformed();
  };
  const readText = (): string => {
    const length = readNumber();
    position += length;
    return position > bytes.length ? malformed() : bytes.toString("utf8", position - length, position);
  };

  while (position < bytes.length) {
    const tag = readNumber();
    const type = tag % 8;
    if (type !== VARINT && type !== DELIMITED) malformed();
    const value = type === VARINT ? readNumber() : readText();
    const name = names[Math.floor(tag / 8)];
    if (name?.endsWith("[]")) {
      const list = (message[name.slice(0, -2)] ?? []) as unknown[];
      list.push(value);
      message[name.slice(0, -2)] = list;
    } else if (name) {
      message[name] = value;
    }
  }
  return message;
}

/** A name that ends in `_id` is of a 64-bit number, which the JSON form has as a text. */
export function encodeMessage(message: object, names: FieldNames): Buffer<ArrayBuffer> {
  const fields = Object.entries(names).flatMap(([number, name]) => {
    const value = (message as Record<string, unknown>)[name];
    if (value === undefined) return [];
    const tag = Number(number) * 8;
    if (typeof value !== "string" || name.endsWith("_id")) return [varint(tag + VARINT), varint(Number(value))];
    return [varint(tag + DELIMITED), varint(Buffer.byteLength(value)), Buffer.from(value)];
  });
  return Buffer.concat(fields);
}

function varint(value: number): Buffer {
  if (value < 0x80) return Buffer.of(value);
  return Buffer.concat([Buffer.of((value % 0x80) | 0x80), varint(Math.floor(value / 0x80))]);
}

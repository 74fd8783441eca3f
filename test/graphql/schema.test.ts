// Ours has to be part of GitHub's schema, so that whatever is valid here means the same there.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSchema, isEnumType, isRequiredArgument, isUnionType, validateSchema } from "graphql";
import { SCHEMA } from "../../src/server/graphql/schema.ts";
import { PROJECT } from "../support/shell.ts";

const text = readFileSync(join(PROJECT, "node_modules/@octokit/graphql-schema/schema.graphql"), "utf8");
const GITHUB = buildSchema(text, { assumeValid: true, noLocation: true });

/** A line for each thing that a type says: a value, a member, an interface, a field or an argument. */
function statementsOf(type) {
  const described = ({ name, type, defaultValue }) => {
    const keys = Object.keys(Object(defaultValue) === defaultValue ? defaultValue : {}).sort();
    return `${name}: ${type} = ${JSON.stringify(defaultValue, keys.length > 0 ? keys : undefined)}`;
  };
  const fields = Object.values(type.getFields?.() ?? {});
  return [
    `is a ${type.constructor.name}`,
    ...(isEnumType(type) ? type.getValues().map(({ name }) => `has the value ${name}`) : []),
    ...(isUnionType(type) ? type.getTypes().map(({ name }) => `has the member ${name}`) : []),
    ...(type.getInterfaces?.() ?? []).map(({ name }) => `implements ${name}`),
    ...fields.map(described),
    ...fields.flatMap(({ name, args = [] }) => args.map((argument) => `${name}(${described(argument)})`)),
  ];
}

const OURS = Object.values(SCHEMA.getTypeMap());

test("the schema is valid", () => {
  expect(validateSchema(SCHEMA)).toEqual([]);
});

test("every type, field, argument, default and value is one of GitHub's", () => {
  const invented = OURS.flatMap((type) => {
    const theirs = GITHUB.getType(type.name);
    const known = new Set(theirs ? statementsOf(theirs) : []);
    return statementsOf(type).flatMap((statement) => (known.has(statement) ? [] : `${type.name} ${statement}`));
  });
  expect(invented).toEqual([]);
  expect(OURS.flatMap(statementsOf).length).toBeGreaterThan(1500);
});

test("whatever GitHub requires of an input, or of a field that we have, is required here", () => {
  const missing = OURS.flatMap((type) => {
    const [ours, theirs] = [type, GITHUB.getType(type.name)].map((each) => each?.getFields?.() ?? {});
    const lacking = (wanted, had) => wanted.filter(isRequiredArgument).filter(({ name }) => !had.includes(name));
    if (type.constructor.name === "GraphQLInputObjectType") return lacking(Object.values(theirs), Object.keys(ours));
    return Object.values(ours).flatMap(({ name, args }) => {
      return lacking(
        theirs[name]?.args ?? [],
        args.map((argument) => argument.name),
      );
    });
  });
  expect(missing.map(({ name }) => name)).toEqual([]);
});

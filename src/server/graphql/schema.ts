// Puts the subjects' definitions together. A test holds the result to be part of GitHub's own schema.
import {
  buildSchema,
  defaultFieldResolver,
  GraphQLError,
  type GraphQLFieldResolver,
  GraphQLInt,
  type GraphQLScalarType,
  type GraphQLSchema,
  isObjectType,
  valueFromASTUntyped,
} from "graphql";
import { isObject } from "../../common/json.ts";
import { isSha } from "../../git/refs.ts";
import { githubTime } from "../../github/time.ts";
import { ABSENT_FEATURES } from "./absent-features.ts";
import { ACCOUNTS } from "./accounts/accounts.ts";
import { abandoned } from "./budget.ts";
import { DIRECTIONS, PAGE_INFO } from "./connections.ts";
import type { GraphQLContext } from "./context.ts";
import { type Definition, enumType, type Resolver } from "./definitions.ts";
import { COMMENT_MUTATIONS } from "./issues/comment-mutations.ts";
import { COMMENTS } from "./issues/comments.ts";
import { ISSUE_MUTATIONS } from "./issues/issue-mutations.ts";
import { ISSUES } from "./issues/issues.ts";
import { LABELS } from "./issues/labels.ts";
import { MILESTONES } from "./issues/milestones.ts";
import { REACTIONS } from "./issues/reactions.ts";
import { CHECKS } from "./pulls/checks.ts";
import { MERGING } from "./pulls/merging.ts";
import { PULL_MUTATIONS } from "./pulls/pull-mutations.ts";
import { PULLS } from "./pulls/pulls.ts";
import { REVIEW_MUTATIONS } from "./pulls/review-mutations.ts";
import { REVIEWS } from "./pulls/reviews.ts";
import { RELEASES } from "./releases.ts";
import { COMMITS } from "./repositories/commits.ts";
import { GIT_OBJECTS } from "./repositories/git-objects.ts";
import { REFS } from "./repositories/refs.ts";
import { REPOSITORIES } from "./repositories/repositories.ts";
import { REPOSITORY_MUTATIONS } from "./repositories/repository-mutations.ts";
import { ROOT } from "./root.ts";
import { SEARCH } from "./search.ts";

const isTime = (text: string): boolean => /^\d{4}-/.test(text) && !Number.isNaN(Date.parse(text));
const isAnything = (): boolean => true;

/** Each is text, and has the test for what a client may send as one. */
const SCALARS: Record<string, (text: string) => boolean> = {
  Base64String: isAnything,
  BigInt: isAnything,
  DateTime: isTime,
  GitObjectID: isSha,
  GitSSHRemote: isAnything,
  GitTimestamp: isTime,
  HTML: isAnything,
  URI: isAnything,
};

const DEFINITIONS: Definition[] = [
  ...Object.keys(SCALARS).map((name) => `scalar ${name}`),
  "type Mutation",
  enumType("OrderDirection", DIRECTIONS),
  PAGE_INFO,
  ...[ROOT, SEARCH, ACCOUNTS, RELEASES, ABSENT_FEATURES].flat(),
  ...[REPOSITORIES, REFS, GIT_OBJECTS, COMMITS, REPOSITORY_MUTATIONS].flat(),
  ...[ISSUES, COMMENTS, LABELS, MILESTONES, REACTIONS, ISSUE_MUTATIONS, COMMENT_MUTATIONS].flat(),
  ...[PULLS, REVIEWS, CHECKS, MERGING, PULL_MUTATIONS, REVIEW_MUTATIONS].flat(),
];

/** The fields of inputs in which null says "none". In any other it says nothing. */
const NULL_IS_NONE = ["milestoneId", "assignee", "milestoneNumber"];

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(withoutNulls);
  if (!isObject(value)) return value;
  const given = Object.entries(value).filter(([name, each]) => each !== null || NULL_IS_NONE.includes(name));
  return Object.fromEntries(given.map(([name, each]) => [name, withoutNulls(each)]));
}

type LibraryResolver = GraphQLFieldResolver<unknown, GraphQLContext>;

function adapted(resolver: Resolver<never>, hasArguments: boolean): LibraryResolver {
  return (source, args, context) => {
    return resolver(source as never, context, (hasArguments ? withoutNulls(args) : args) as never);
  };
}

function budgeted(resolve: LibraryResolver): LibraryResolver {
  return (source, args, context, info) => {
    const { budget } = context;
    if (budget.isSpent) return abandoned();
    const value = resolve(source, args, context, info);
    if (value instanceof Promise) value.then((settled) => budget.spend(settled), isAnything);
    else budget.spend(value);
    return value;
  };
}

function defineScalars(schema: GraphQLSchema): void {
  for (const [name, isValid] of Object.entries(SCALARS)) {
    const scalar = schema.getType(name) as GraphQLScalarType;
    scalar.parseValue = (value) => {
      if (typeof value === "string" && isValid(value)) return value;
      throw new GraphQLError(`Could not coerce value ${JSON.stringify(value)?.slice(0, 100)} to ${name}.`);
    };
    scalar.parseLiteral = (literal, variables) => scalar.parseValue(valueFromASTUntyped(literal, variables));
    // A resolver gives a time as milliseconds or as text, and a large id as a number.
    scalar.serialize = name === "DateTime" ? (time) => githubTime(time as number | string) : String;
  }
}

/** GitHub's `databaseId` is an Int, and yet goes past the 32 bits that the library allows. */
function allowLargeIntegers(): void {
  const { serialize } = GraphQLInt;
  GraphQLInt.serialize = (value) => (Number.isSafeInteger(value) ? (value as number) : serialize(value));
}

function createSchema(): GraphQLSchema {
  const schema = buildSchema(DEFINITIONS.map((each) => (typeof each === "string" ? each : each.sdl)).join("\n"));
  defineScalars(schema);
  allowLargeIntegers();
  const resolvers = new Map<string, Resolver<never>>();
  for (const { type, resolvers: ofType } of DEFINITIONS.filter((each) => typeof each !== "string")) {
    for (const [field, resolver] of Object.entries(ofType)) resolvers.set(`${type}.${field}`, resolver);
  }
  const ownTypes = Object.values(schema.getTypeMap()).filter(({ name }) => !name.startsWith("__"));
  for (const type of ownTypes.filter(isObjectType)) {
    for (const field of Object.values(type.getFields())) {
      const resolver = resolvers.get(`${type.name}.${field.name}`);
      field.resolve = budgeted(resolver ? adapted(resolver, field.args.length > 0) : defaultFieldResolver);
    }
  }
  return schema;
}

export const SCHEMA: GraphQLSchema = createSchema();

// Reads all that a caller can reach: every field of every object, from every root. It calls the schema's resolvers one
// by one, because in a query the refusal of one field would blank its neighbours, and hide what they give away.
import { getNamedType, isAbstractType, isLeafType, isRequiredArgument } from "graphql";
import { GraphQLContext } from "../../src/server/graphql/context.ts";
import { formatError } from "../../src/server/graphql/errors.ts";
import { SCHEMA } from "../../src/server/graphql/schema.ts";

const ACCOUNT_TYPES = ["User", "Organization", "Bot"];

/** These are part of the field that gave them. */
export const isPlumbing = (name) => /(Connection|Edge|Payload|^PageInfo|^Mutation)$|^__/.test(name);

/** `samples` has the arguments to try, by `Type.field` or by `field`. */
function argumentsFor(type, field, samples) {
  const given = samples[`${type.name}.${field.name}`] ?? samples[field.name] ?? [{}];
  const defaults = Object.fromEntries(field.args.map(({ name, defaultValue }) => [name, defaultValue]));
  const missing = field.args.find((each) => isRequiredArgument(each) && !(each.name in given[0]));
  if (missing) throw new Error(`${type.name}.${field.name} needs a sample of ${missing.name}.`);
  return given.map((args) => ({ ...defaults, ...args }));
}

/**
 * `tried` has each `Type.field` that was asked for. `told` has, for each answer that said something, its `field`, the
 * `repository` that it is about and any `text`. `ids` has the type of each id that was given.
 */
export async function crawl(app, actor, samples) {
  const result = { tried: new Set(), told: [], faults: [], ids: new Map() };
  const seen = new Set();

  async function readField(context, { type, source, repository, via }, field, args) {
    const name = isPlumbing(type.name) ? via : `${type.name}.${field.name}`;
    result.tried.add(`${type.name}.${field.name}`);
    const fail = (cause) => {
      const error = formatError({ originalError: cause }, new Request(app.url));
      if (!["FORBIDDEN", "NOT_FOUND"].includes(error.type)) result.faults.push(`${name}: ${cause.message}`);
    };
    const answer = await Promise.try(field.resolve, source, args, context, { fieldName: field.name }).catch(fail);
    const values = (await Promise.all([answer].flat().map((each) => Promise.resolve(each).catch(fail)))).filter(
      Boolean,
    );
    const target = getNamedType(field.type);
    return values.flatMap((value) => {
      if (!isPlumbing(target.name))
        result.told.push({ field: name, repository, text: isLeafType(target) && String(value) });
      if (field.name === "id") result.ids.set(value, type.name);
      if (isLeafType(target)) return [];
      const own = isAbstractType(target) ? SCHEMA.getType(value.__typename) : target;
      const place = own.name === "Repository" ? value.fullName : (value.repository?.fullName ?? repository);
      const isNew = isPlumbing(own.name) || seen.size < seen.add(own.name + JSON.stringify(value)).size;
      const next = {
        type: own,
        source: value,
        repository: ACCOUNT_TYPES.includes(own.name) ? undefined : place,
        via: name,
      };
      return isNew ? next : [];
    });
  }

  let objects = [{ type: SCHEMA.getQueryType() }];
  while (objects.length > 0) {
    // One for each level, so that a slow machine does not run out of a request's time.
    const context = new GraphQLContext(app, actor, 0);
    context.budget.checkTime = () => {};
    const readings = objects.flatMap((object) => {
      return Object.values(object.type.getFields()).flatMap((field) => {
        return argumentsFor(object.type, field, samples).map((args) => readField(context, object, field, args));
      });
    });
    objects = (await Promise.all(readings)).flat();
  }
  return result;
}

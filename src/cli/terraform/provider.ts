// Answers Terraform's calls. Each method has the name of its call in `protocol.proto`.
import { decode, encode } from "@msgpack/msgpack";
import { mapValues } from "../../common/json.ts";
import { messageOf, refuse } from "../../common/refusal.ts";
import { ApiClient } from "../api-client.ts";
import { apply, importResource, PartlyApplied, refresh } from "./lifecycle.ts";
import { isUnknown, plan, shapedAs } from "./plan.ts";
import type { Attribute, Resource, Values } from "./resource.ts";
import { RESOURCES } from "./resources/all.ts";

type Packed = { msgpack: Uint8Array };
type Change = { type: string; prior: Packed; planned: Packed; config: Packed };

const ERROR = 1;

export const PROVIDER_ATTRIBUTES: Record<string, Attribute> = {
  url: { type: "string", description: "The server. The default is `REVIEWOS_URL`." },
  token: {
    type: "string",
    isSensitive: true,
    description: "The default is `REVIEWOS_TOKEN`, or else the token of `reviewos login` for that server.",
  },
};

const TYPES = { string: "string", number: "number", bool: "bool", set: ["set", "string"], list: ["list", "string"] };

export function failure(message: string): object {
  const [summary, ...details] = message.split(/(?<=\.) /);
  return { diagnostics: [{ severity: ERROR, summary, detail: details.join(" ") }] };
}

function unpack({ msgpack }: Packed): Values | null {
  return decode(msgpack) as Values | null;
}

function pack(values: Values | null): Packed {
  return { msgpack: encode(values) };
}

function resourceOf(type: string): Resource {
  return RESOURCES[type] ?? refuse("invalid", `This version of the provider has no resource ${type}.`);
}

function schemaOf(attributes: Record<string, Attribute>, description = ""): object {
  const described = Object.entries(attributes).map(([name, attribute]) => ({
    name,
    type: Buffer.from(JSON.stringify(TYPES[attribute.type])),
    description: attribute.description,
    required: attribute.isRequired,
    optional: !attribute.isRequired && !attribute.computed,
    // Terraform lets a provider fill in a default only where it is told that the value may be computed.
    computed: attribute.computed !== undefined || attribute.default !== undefined,
    sensitive: attribute.isSensitive,
    writeOnly: attribute.isWriteOnly,
  }));
  return { block: { attributes: described, description } };
}

export class Provider {
  #api: ApiClient | undefined;

  GetProviderSchema(): object {
    const resources = mapValues(RESOURCES, ({ attributes, description }) => schemaOf(attributes, description));
    return { provider: schemaOf(PROVIDER_ATTRIBUTES), resources, capabilities: { plansDestroy: true } };
  }

  GetResourceIdentitySchemas = (): object => ({});
  GetFunctions = (): object => ({});
  ValidateProviderConfig = (): object => ({});
  StopProvider = (): object => ({});

  async ConfigureProvider({ config }: { config: Packed }): Promise<object> {
    const given = unpack(config) ?? {};
    // The server may itself be made by this configuration, and planning something new needs none.
    if (Object.values(given).some(isUnknown)) return {};
    const url = (given.url as string | null) || process.env.REVIEWOS_URL;
    if (!url) refuse("invalid", "Say which server. Set url in the provider's block, or REVIEWOS_URL.");
    const api = await ApiClient.connect({ url, token: (given.token as string | null) || process.env.REVIEWOS_TOKEN });
    // With no token, whatever is private would look as if it had been deleted.
    await api.get("/api/user");
    this.#api = api;
    return {};
  }

  ValidateResourceConfig({ type, config }: Pick<Change, "type" | "config">): object {
    resourceOf(type).validate?.(unpack(config) ?? {});
    return {};
  }

  UpgradeResourceState({ type, saved }: { type: string; saved: { json: Uint8Array } }): object {
    return { state: pack(shapedAs(resourceOf(type), JSON.parse(Buffer.from(saved.json).toString()))) };
  }

  async ReadResource({ type, state }: { type: string; state: Packed }): Promise<object> {
    const prior = unpack(state);
    return { state: pack(prior && (await refresh(this.#connected(), resourceOf(type), prior))) };
  }

  PlanResourceChange({ type, prior, planned, config }: Change): object {
    const { state, replacing } = plan(resourceOf(type), unpack(prior), unpack(planned) && unpack(config));
    return { state: pack(state), replacing: replacing.map((attribute) => ({ steps: [{ attribute }] })) };
  }

  async ApplyResourceChange({ type, prior, planned, config }: Change): Promise<object> {
    const change = { prior: unpack(prior), planned: unpack(planned), config: unpack(config) };
    try {
      return { state: pack(await apply(this.#connected(), resourceOf(type), change)) };
    } catch (error) {
      // Terraform would forget whatever is left out of the answer.
      return { ...failure(messageOf(error)), state: error instanceof PartlyApplied ? pack(error.state) : prior };
    }
  }

  async ImportResourceState({ type, id }: { type: string; id: string }): Promise<object> {
    return { imported: [{ type, state: pack(await importResource(this.#connected(), resourceOf(type), id)) }] };
  }

  #connected(): ApiClient {
    return this.#api ?? refuse("invalid", "The provider's url or token is not known yet. Apply what makes it first.");
  }
}

// The services that can be had without a container. Their names and ports are pantry's.
import { serviceOf } from "../../src/workflow/images.ts";
import type { ContainerDefinition } from "../containers/definition.ts";
import type { StartedService } from "./service.ts";

export const KINDS: Record<string, { port: number; scheme: string }> = {
  postgres: { port: 5432, scheme: "postgres" },
  mysql: { port: 3306, scheme: "mysql" },
  mariadb: { port: 3306, scheme: "mysql" },
  redis: { port: 6379, scheme: "redis" },
  valkey: { port: 6379, scheme: "redis" },
  mongodb: { port: 27017, scheme: "mongodb" },
  memcached: { port: 11211, scheme: "memcached" },
  rabbitmq: { port: 5672, scheme: "amqp" },
  nats: { port: 4222, scheme: "nats" },
  kafka: { port: 9092, scheme: "kafka" },
  cassandra: { port: 9042, scheme: "cassandra" },
  clickhouse: { port: 8123, scheme: "http" },
  couchdb: { port: 5984, scheme: "http" },
  elasticsearch: { port: 9200, scheme: "http" },
  opensearch: { port: 9200, scheme: "http" },
  meilisearch: { port: 7700, scheme: "http" },
  influxdb: { port: 8086, scheme: "http" },
  minio: { port: 9000, scheme: "http" },
  etcd: { port: 2379, scheme: "http" },
  consul: { port: 8500, scheme: "http" },
  vault: { port: 8200, scheme: "http" },
  localstack: { port: 4566, scheme: "http" },
};

export function kindOf({ image }: ContainerDefinition): (typeof KINDS)[string] | undefined {
  return Object.hasOwn(KINDS, serviceOf(image)) ? KINDS[serviceOf(image)] : undefined;
}

/** What the official image would make of the service's `env`. */
export function accessOf(definition: ContainerDefinition): NonNullable<StartedService["access"]> {
  const { env } = definition;
  const scheme = kindOf(definition)?.scheme;
  if (scheme === "postgres") {
    const user = env.POSTGRES_USER || "postgres";
    return { user, password: env.POSTGRES_PASSWORD, database: env.POSTGRES_DB || user };
  }
  if (scheme === "mysql") {
    const setting = (name: string): string | undefined => env[`MARIADB_${name}`] || env[`MYSQL_${name}`];
    const user = setting("USER") ?? "root";
    return { user, password: setting(user === "root" ? "ROOT_PASSWORD" : "PASSWORD"), database: setting("DATABASE") };
  }
  return {};
}

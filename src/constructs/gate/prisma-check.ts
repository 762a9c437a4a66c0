import { aws_ecs as ecs, Token, Tokenization } from 'aws-cdk-lib';
import type { aws_secretsmanager as secretsmanager, Duration } from 'aws-cdk-lib';
import type { CheckContainer, SchemaCheck } from './check.ts';
import { addressOf } from './database.ts';
import type { GatedDatabase } from './database.ts';
import { readPrismaFolder } from './prisma-folder.ts';
import { PRISMA_SCRIPT } from './prisma-script.ts';

// Docker's official image, from the mirror that has no Docker Hub pull limit.
const POSTGRES_IMAGE = 'public.ecr.aws/docker/library/postgres:17-alpine';
const DEFAULT_TIMEOUT_SECONDS = 30;
// Connecting and asking get this long each, within the gate's two minutes.
const MAX_TIMEOUT_SECONDS = 55;

export interface PrismaCheckOptions {
  /** Prisma's migrations folder, from the app's working directory. */
  readonly migrations: string;
  /** An RDS-style secret. `host`, `port` and `dbname` are read only if `database` and `databaseName` do not give them. */
  readonly secret?: secretsmanager.ISecret;
  /** Instead of `secret`: a connection URL, as Prisma takes it. */
  readonly url?: ecs.Secret;
  /** @default the secret's `dbname`, or the URL's path */
  readonly databaseName?: string;
  /** @default the URL's `schema`, or `public` */
  readonly schema?: string;
  /** Needs `sh`, `tr` and `psql` 10 or later. @default the official postgres image */
  readonly image?: ecs.ContainerImage;
  /** More of libpq's variables, such as `PGSSLMODE`. */
  readonly environment?: Readonly<Record<string, string>>;
  /** For connecting, and again for the query. @default 30 seconds */
  readonly timeout?: Duration;
}

/** Passes once PostgreSQL's `_prisma_migrations` shows the folder's last migration as applied. */
export function prismaCheck(options: PrismaCheckOptions): SchemaCheck {
  return {
    bind(at, database) {
      const { provider, latest } = readPrismaFolder(options.migrations, at);
      const engine = database?.engine?.engineType;
      if (provider !== 'postgresql' && provider !== 'postgres') {
        return { cannotCheck: `the Prisma check reads only PostgreSQL, and the migrations are for ${provider}` };
      }
      if (engine !== undefined && !Token.isUnresolved(engine) && !engine.includes('postgres')) {
        return { cannotCheck: `the Prisma check reads only PostgreSQL, and the database is ${engine}` };
      }
      const seconds = (options.timeout?.toMilliseconds() ?? DEFAULT_TIMEOUT_SECONDS * 1000) / 1000;
      if (!Number.isInteger(seconds) || seconds < 1 || seconds > MAX_TIMEOUT_SECONDS) {
        throw new Error(`${at}: timeout must be whole seconds, from 1 to ${MAX_TIMEOUT_SECONDS}.`);
      }
      const { environment, secrets } = connectionOf(options, database, at);
      const container: CheckContainer = {
        image: options.image ?? ecs.ContainerImage.fromRegistry(POSTGRES_IMAGE),
        entryPoint: ['sh', '-c'],
        command: [PRISMA_SCRIPT],
        environment: {
          ...environment,
          ...options.environment,
          ...(options.databaseName !== undefined && { PGDATABASE: options.databaseName }),
          ...(options.schema !== undefined && { GATE_SCHEMA: options.schema }),
          GATE_MIGRATION: latest,
          GATE_TIMEOUT_SECONDS: String(seconds),
        },
        secrets,
      };
      const secretArns = [options.secret?.secretArn ?? options.url?.arn ?? []].flat();
      return { container, secretArns };
    },
  };
}

function connectionOf(
  { secret, url, databaseName, environment: given = {} }: PrismaCheckOptions,
  database: GatedDatabase | undefined,
  at: string,
): Pick<CheckContainer, 'environment' | 'secrets'> {
  if (url && !secret) return { secrets: { GATE_URL: url } };
  // The database's own secret is no default: it is the administrator's, and the service's role would gain it unasked.
  if (url || !secret) throw new Error(`${at}: give the Prisma check either secret or url, to log in with.`);
  const { hostname, port } = addressOf(database);
  const environment = {
    ...(hostname !== undefined && { PGHOST: hostname }),
    ...(port !== undefined && { PGPORT: Tokenization.stringifyNumber(port) }),
    ...(databaseName !== undefined && { PGDATABASE: databaseName }),
    ...given,
  };
  const fields = { PGHOST: 'host', PGPORT: 'port', PGDATABASE: 'dbname', PGUSER: 'username', PGPASSWORD: 'password' };
  const secrets = Object.entries(fields)
    .filter(([variable]) => !(variable in environment))
    .map(([variable, field]) => [variable, ecs.Secret.fromSecretsManager(secret, field)] as const);
  return { environment, secrets: Object.fromEntries(secrets) };
}

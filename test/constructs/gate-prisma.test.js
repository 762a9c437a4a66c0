// The synthesized container's own command, against a real PostgreSQL.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { closedPort, startPostgres } from '../support/postgres.js';
import { cdk } from '../support/project.js';
import { constructs, containerOf, newScene, prismaFolder, prismaTable } from './gate-scene.js';

const { prismaCheck, SchemaGate } = constructs;
const [OLD, EXPECTED, NEWER] = ['20260101_init', '20260202_orders', '20260303_refunds'];
const ODD = `o'd"d $(touch x) \`y\` \\n %41 :a @/?#&=+ é;*`;
const PASSWORD = `s3cr3t${ODD}`;
const name = (text) => `"${text.replaceAll('"', '""')}"`;
const literal = (text) => `'${text.replaceAll("'", "''")}'`;

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
  postgres.sql(`CREATE USER ${name(ODD)} PASSWORD ${literal(PASSWORD)}; CREATE DATABASE ${name(ODD)};`);
});
afterAll(() => postgres?.stop());

/** Rows are `[migration, state]`. The gate's user may only read. */
function history(rows, schema = 'public') {
  const table = `${name(schema)}._prisma_migrations`;
  const times = { done: 'now(), NULL', failed: 'NULL, NULL', undone: 'NULL, now()', doneThenUndone: 'now(), now()' };
  const inserts = rows?.map(
    ([migration, state]) =>
      `INSERT INTO ${table} (migration_name, finished_at, rolled_back_at) VALUES (${literal(migration)}, ${times[state]});`,
  );
  postgres.sql(
    `DROP SCHEMA IF EXISTS ${name(schema)} CASCADE; CREATE SCHEMA ${name(schema)};
    GRANT USAGE ON SCHEMA ${name(schema)} TO PUBLIC;
    ${rows ? `${prismaTable(table)} GRANT SELECT ON ${table} TO PUBLIC; ${inserts.join('')}` : ''}`,
    ODD,
  );
}

/** Gives a function that runs the gate as ECS would, given the secret's value: a URL, or changes to its fields. */
function gate({ byUrl = false, migrations = [OLD, EXPECTED], ...options } = {}) {
  const scene = newScene();
  const secret = cdk.aws_secretsmanager.Secret.fromSecretCompleteArn(
    scene.stack,
    'Login',
    'arn:aws:secretsmanager:us-east-1:123456789012:secret:login-AbCdEf',
  );
  const login = byUrl ? { url: cdk.aws_ecs.Secret.fromSecretsManager(secret) } : { secret };
  const check = prismaCheck({ migrations: prismaFolder(migrations), ...login, ...options });
  new SchemaGate(scene.service('Web'), 'Gate', { check });
  const { EntryPoint, Command, Environment, Secrets } = containerOf(scene.synth(), 'WebTask', 'Gate');
  return (value = {}, path = postgres.path) => {
    const fields = { host: '127.0.0.1', port: postgres.port, dbname: ODD, username: ODD, password: PASSWORD, ...value };
    const env = Object.fromEntries([
      ['PATH', path],
      ...Environment.map(({ Name, Value }) => [Name, Value]),
      ...Secrets.map(({ Name, ValueFrom }) => [Name, byUrl ? value : String(fields[ValueFrom.split(':')[7]])]),
    ]);
    const [program, ...args] = [...EntryPoint, ...Command];
    const { status, stdout, stderr } = spawnSync(program, args, { env, cwd: inject('scratch'), encoding: 'utf8' });
    expect(stdout + stderr).toMatch(/^Schema gate: [^\n]+\n$/);
    expect(stdout).not.toContain('s3cr3t');
    return [status, stdout];
  };
}
const says = (code, text) => [code, expect.stringContaining(text)];
const odd = encodeURIComponent(ODD);
const url = (query = '') =>
  `postgresql://${odd}:${encodeURIComponent(PASSWORD)}@127.0.0.1:${postgres.port}/${odd}${query}`;

test('only a database with the expected migration finished and not rolled back passes', () => {
  const run = gate();
  const passes = says(0, `has migration ${EXPECTED}`);
  const cases = [
    ['no table', undefined, says(10, 'has no table _prisma_migrations')],
    ['empty', [], says(10, 'is behind')],
    ['behind', [[OLD, 'done']], says(10, `lacks migration ${EXPECTED}`)],
    [
      'skipped',
      [
        [OLD, 'done'],
        [NEWER, 'done'],
      ],
      says(10, 'is behind'),
    ],
    [
      'exact',
      [
        [OLD, 'done'],
        [EXPECTED, 'done'],
      ],
      passes,
    ],
    [
      'ahead',
      [
        [EXPECTED, 'done'],
        [NEWER, 'done'],
      ],
      passes,
    ],
    [
      'a later one failed',
      [
        [EXPECTED, 'done'],
        [NEWER, 'failed'],
      ],
      passes,
    ],
    [
      'failed',
      [
        [OLD, 'done'],
        [EXPECTED, 'failed'],
      ],
      says(11, 'failed or is still running'),
    ],
    ['rolled back', [[EXPECTED, 'undone']], says(11, 'was rolled back')],
    ['finished, then rolled back', [[EXPECTED, 'doneThenUndone']], says(11, 'was rolled back')],
    [
      'failed again',
      [
        [EXPECTED, 'undone'],
        [EXPECTED, 'failed'],
      ],
      says(11, 'failed or is still running'),
    ],
    [
      'applied again',
      [
        [EXPECTED, 'undone'],
        [EXPECTED, 'done'],
      ],
      passes,
    ],
  ];
  for (const [title, rows, outcome] of cases) {
    history(rows);
    expect(run(), title).toEqual(outcome);
  }
});

test('the names of a schema and a migration stay text', () => {
  const migration = `9_${ODD.replace('/', '')}`;
  const run = gate({ migrations: [OLD, migration], schema: ODD });
  history([[migration, 'done']]);
  history([[OLD, 'done']], ODD);
  expect(run()).toEqual(says(10, `lacks migration ${migration}.`));
  history([[migration, 'done']], ODD);
  expect(run()).toEqual(says(0, `has migration ${migration}.`));
});

test("a URL is read as Prisma reads it, and its password reaches no program's arguments", () => {
  const run = gate({ byUrl: true });
  history([[OLD, 'done']]);
  history([[EXPECTED, 'done']], ODD);
  expect(run(url())).toEqual(says(10, 'is behind'));
  const elsewhere = url(
    `?connection_limit=5&schema=${odd}&pgbouncer=true&pool_timeout=0&sslaccept=accept_invalid_certs`,
  );
  expect(gate({ byUrl: true, schema: 'public' })(elsewhere)).toEqual(says(10, 'is behind'));

  const spy = mkdtempSync(join(inject('scratch'), 'spy-'));
  const recorder = '#!/bin/sh\necho "$@" > "$0.args"\nPATH=${PATH#*:} exec psql "$@"\n';
  writeFileSync(join(spy, 'psql'), recorder, { mode: 0o755 });
  expect(run(elsewhere, [spy, postgres.path].join(delimiter))).toEqual(says(0, 'has migration'));
  const args = readFileSync(join(spy, 'psql.args'), 'utf8');
  expect([args.includes(EXPECTED), args.includes('s3cr3t')]).toEqual([true, false]);

  // This server has no TLS, so a demand for it shows.
  expect(run(url('?sslmode=require'))).toEqual(says(20, 'SSL was required'));
  expect(run(url('?sslaccept=strict'))).toEqual(says(20, 'SSL was required'));
  expect(run('')).toEqual(says(22, 'is not for PostgreSQL'));
  expect(run('mysql://app:s3cr3t@127.0.0.1/app')).toEqual(says(22, 'is not for PostgreSQL'));
  expect(run(`postgres://app:s3cr3t/x@127.0.0.1:${postgres.port}/app`)).toEqual(says(22, 'has an @ after its host'));
  expect(run('postgres://127.0.0.1:s3cr3t/app')).toEqual(says(22, 'port that is not a number'));
});

test('a database that cannot be reached or read is told apart from an old one, in bounded time', async () => {
  const run = gate({ timeout: cdk.Duration.seconds(1) });
  history([[EXPECTED, 'done']]);
  expect(run({ port: await closedPort() })).toEqual(says(20, 'cannot reach the database'));
  expect(run({ password: 's3cr3t-but-wrong' })).toEqual(says(20, 'password authentication failed'));

  const silent = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => silent.close());
  await once(silent, 'listening');
  // The run blocks this process, so the connection is taken and never answered.
  expect(run({ port: silent.address().port })).toEqual(says(20, 'timeout expired'));

  const locker = spawn('psql', ['-XqAt'], { env: { ...postgres.env, PGDATABASE: ODD } });
  onTestFinished(() => locker.kill());
  locker.stdin.write("BEGIN; LOCK _prisma_migrations; SELECT 'locked';\n");
  await once(locker.stdout, 'data');
  expect(run()).toEqual(says(21, 'statement timeout'));
  locker.stdin.end();
  await once(locker, 'close');

  postgres.sql('REVOKE SELECT ON _prisma_migrations FROM PUBLIC', ODD);
  expect(run()).toEqual(says(21, 'permission denied'));
});

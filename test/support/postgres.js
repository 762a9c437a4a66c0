// A real PostgreSQL on loopback, in a temporary directory.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

const PASSWORD = 'superuser-password';

function findPrograms() {
  const configured = spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' }).stdout?.trim();
  const found = [...process.env.PATH.split(delimiter), configured].find(
    (folder) => folder && ['initdb', 'postgres', 'psql'].every((name) => existsSync(join(folder, name))),
  );
  if (!found) throw new Error('These tests need PostgreSQL: install it so that initdb or pg_config is on PATH.');
  return found;
}

/** PostgreSQL refuses to run as root. */
function serverAccount() {
  if (process.getuid() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** A loopback port that was ours a moment ago, and is now closed. */
export async function closedPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Gives `{ port, path, env, sql, stop }`. `path` has psql; `env` logs in as the superuser. Every login needs its password. */
export async function startPostgres() {
  const programs = findPrograms();
  const account = serverAccount();
  const directory = mkdtempSync(join(tmpdir(), 'crowfly-postgres-'));
  if (account.uid) chownSync(directory, account.uid, account.gid);
  const path = [programs, process.env.PATH].join(delimiter);
  const options = { ...account, cwd: directory, env: { PATH: path, LC_ALL: 'C' } };
  writeFileSync(join(directory, 'password'), PASSWORD);
  const login = ['-U', 'postgres', '-A', 'scram-sha-256', '--pwfile', 'password'];
  execFileSync('initdb', ['-D', 'data', '-E', 'UTF8', '--no-sync', ...login], options);

  const port = await closedPort();
  const flags = ['-D', 'data', '-F', '-h', '127.0.0.1', '-p', String(port), '-k', ''];
  const server = spawn('postgres', flags, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = once(server, 'close').finally(() => rmSync(directory, { recursive: true, force: true }));
  await new Promise((resolve, reject) => {
    let log = '';
    server.stderr.on('data', (chunk) => (log += chunk).includes('ready to accept connections') && resolve());
    closed.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
  });

  const env = { PATH: path, PGHOST: '127.0.0.1', PGPORT: String(port), PGUSER: 'postgres', PGPASSWORD: PASSWORD };
  return {
    port,
    path,
    env,
    /** Runs a script as the superuser, and gives its output. */
    sql: (input, database = 'postgres') =>
      execFileSync('psql', ['-XqAt', '-v', 'ON_ERROR_STOP=1'], {
        input,
        env: { ...env, PGDATABASE: database, PGCLIENTENCODING: 'UTF8' },
        encoding: 'utf8',
        stdio: 'pipe',
      }),
    async stop() {
      server.kill('SIGQUIT');
      await closed;
    },
  };
}

import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { startMoto } from '../../src/sandbox/moto/start.ts';

// Stands in for every tool. It notes how it was run, makes an environment when asked to, and greets as moto does.
const STAND_IN = `#!${process.execPath}
const fs = require('node:fs');
const { basename } = require('node:path');
const [, self, ...args] = process.argv;
const { STAND_IN_LOG, STAND_IN_FAILING = '', STAND_IN_VERSION = '5.2.1', ...env } = process.env;
const step = basename(self) + ' ' + (args.includes('-m') ? args[args.indexOf('-m') + 1] : args[0]);
fs.appendFileSync(STAND_IN_LOG, JSON.stringify({ step, self, args, env }) + '\\n');
if (STAND_IN_FAILING.split(',').includes(step)) {
  console.error(step + ' is out of order');
  process.exit(1);
}
if (/ (venv|create)$/.test(step)) {
  const bin = args.find((arg) => arg.endsWith('/env')) + '/bin';
  fs.mkdirSync(bin, { recursive: true });
  fs.copyFileSync(self, bin + '/python');
}
if (args[0] === 'which') console.log(env.STAND_IN_WHICH);
if (args[0] === '-c') {
  const version = self.includes('/cache/') ? '5.2.1' : STAND_IN_VERSION;
  console.log(JSON.stringify({ port: 1, pid: process.pid, version, models: self, python: self }));
  process.stdin.resume();
}
`;

describe.skipIf(process.platform === 'win32')('finding moto', () => {
  let home;
  beforeEach(() => {
    home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'crowfly moto ')));
    fs.writeFileSync(join(home, 'log'), '');
  });
  afterEach(() => fs.rmSync(home, { recursive: true }));

  function program(path, text = STAND_IN) {
    fs.mkdirSync(dirname(join(home, path)), { recursive: true });
    fs.writeFileSync(join(home, path), text, { mode: 0o755 });
    return join(home, path);
  }
  const runs = () =>
    fs
      .readFileSync(join(home, 'log'), 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const steps = () => runs().map(({ step }) => step);
  const cache = () => join(home, 'cache', 'crowfly', 'moto');

  /** Starts and stops moto, and gives the interpreter that ran it. */
  async function interpreter(variables) {
    const env = { PATH: join(home, 'bin'), XDG_CACHE_HOME: join(home, 'cache'), STAND_IN_LOG: join(home, 'log') };
    const moto = await startMoto({ env: { ...env, ...variables } });
    await moto.stop();
    return moto.models;
  }

  test.each([
    ['a #! line', (python) => `#!${python} -E\n`],
    ['an exec line', (python) => `#!/bin/sh\n'''exec' "${python}" "$0" "$@"\n' '''\n`],
  ])('follows %s to the interpreter', async (_kind, script) => {
    const python = program('tools/python3.12');
    program('bin/python3');
    program('bin/moto_server', script(python));
    expect(await interpreter()).toBe(python);
  });

  test('follows a link to the interpreter beside the script', async () => {
    const python = program('venv/bin/python');
    program('bin/python3');
    fs.symlinkSync(program('venv/bin/moto_server', '#!/usr/bin/env python\n'), join(home, 'bin/moto_server'));
    expect(await interpreter()).toBe(python);
  });

  test('asks pyenv what its shim runs', async () => {
    const python = program('versions/3/bin/python');
    program('bin/python3');
    program('bin/moto_server', `#!/bin/sh\nexec "${program('bin/pyenv')}" exec "$program" "$@"\n`);
    expect(await interpreter({ STAND_IN_WHICH: program('versions/3/bin/moto_server', `#!${python}\n`) })).toBe(python);
  });

  test('passes over a moto that is too old', async () => {
    program('bin/moto_server', `#!${program('old/python')}\n`);
    program('bin/uv');
    expect(await interpreter({ STAND_IN_VERSION: '5.1.9' })).toContain(cache());
  });

  test.each([
    ['', ['uv venv', 'uv pip'], 'moto[server]==5.2.1'],
    ['uv pip', ['uv venv', 'uv pip', 'python3 venv', 'python pip'], 'moto[server]==5.2.1'],
    ['uv venv,python pip', ['uv venv', 'python3 venv', 'python pip', 'micromamba create'], 'moto=5.1.22'],
  ])('with "%s" failing, installs once by %j', async (STAND_IN_FAILING, expected, pin) => {
    for (const name of ['uv', 'python3', 'micromamba']) program(`bin/${name}`);
    const python = await interpreter({ STAND_IN_FAILING });
    expect(runs().at(-2).args).toContain(pin);
    expect(await interpreter()).toBe(python);
    expect(steps()).toEqual([...expected, 'python -c', 'python -c']);
    expect(fs.readdirSync(cache())).toHaveLength(1);
  });

  test('concurrent installs all work', async () => {
    program('bin/uv');
    const pythons = await Promise.all([interpreter(), interpreter(), interpreter()]);
    expect(pythons).toContain(await interpreter());
  });

  test('an interrupted install is never used, and is removed once it is old', async () => {
    program('bin/uv');
    for (const name of ['recent', 'old']) program(`cache/crowfly/moto/5.2.1-uv-${name}/env/bin/python`);
    fs.utimesSync(join(cache(), '5.2.1-uv-old'), 0, 0);
    expect(await interpreter()).not.toMatch(/uv-(recent|old)\//);
    expect(['recent', 'old'].filter((name) => fs.existsSync(join(cache(), `5.2.1-uv-${name}`)))).toEqual(['recent']);
  });

  test('an installation that has broken is replaced', async () => {
    program('bin/uv');
    const broken = await interpreter();
    fs.rmSync(broken);
    expect(await interpreter()).not.toBe(broken);
  });

  test('neither an installer nor moto sees real credentials', async () => {
    program('bin/uv');
    await interpreter({ AWS_SECRET_ACCESS_KEY: 'real', AWS_SESSION_TOKEN: 'real', AWS_PROFILE: 'real' });
    expect(runs().flatMap(({ env }) => Object.values(env))).not.toContain('real');
    expect(runs().at(-1).env).toMatchObject({ AWS_SECRET_ACCESS_KEY: 'sandbox', AWS_EC2_METADATA_DISABLED: 'true' });
  });

  test('says what was tried and what to install', async () => {
    program('bin/python3');
    const { problems } = await interpreter({ STAND_IN_FAILING: 'python3 venv' }).catch((error) => error);
    expect(problems[0].detail.split('\n')).toEqual([
      'PATH: moto_server is not on PATH',
      'uv: uv is not on PATH',
      'venv: python3 venv is out of order',
      'micromamba: micromamba is not on PATH',
    ]);
    expect(problems[0].next).toContain('pipx install "moto[server]==5.2.1"');
  });
});

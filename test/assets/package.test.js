import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { inflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { packageAsset } from '../../src/assets/package.ts';
import { Cancelled } from '../../src/core/errors.ts';
import { directoryWith, problemFrom, root } from '../app/project.js';

const pack = (source, options) => packageAsset({ displayName: 'Code', source }, { env: process.env, ...options });
const zip = (path, options) => pack({ packaging: 'zip', path }, options);
const LARGE = randomBytes(6 * 1024 * 1024);

/** Reads an archive by its central directory, as the zip specification lays it out. */
function unzip(bytes) {
  const end = bytes.length - 22;
  let at = bytes.readUInt32LE(end + 16);
  return Array.from({ length: bytes.readUInt16LE(end + 10) }, () => {
    const header = bytes.subarray(at);
    const nameEnd = 46 + header.readUInt16LE(28);
    const local = bytes.subarray(header.readUInt32LE(42));
    const data = local.subarray(30 + local.readUInt16LE(26) + local.readUInt16LE(28));
    at += nameEnd + header.readUInt16LE(30) + header.readUInt16LE(32);
    return {
      name: header.toString('utf8', 46, nameEnd),
      mode: header.readUInt16LE(40) & 0o777,
      timestamp: header.readUInt32LE(12),
      content: inflateRawSync(data.subarray(0, header.readUInt32LE(20))),
    };
  });
}

/** Zips in a process of its own, after the shell commands in `setUp`. */
function zipElsewhere(path, setUp) {
  const script = `
    import { packageAsset } from './src/assets/package.ts';
    const packaged = await packageAsset({ source: { packaging: 'zip', path: process.argv[1] } }, {});
    process.stdout.write(packaged.body());`;
  const node = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', script, path];
  return execFileSync('sh', ['-c', `${setUp}; exec "$@"`, 'sh', ...node], { cwd: root });
}

test('a zip is sorted, keeps modes, follows links, has no empty folder and is dated 1980', async () => {
  const directory = directoryWith({ run: '#!/bin/sh', 'lib/é.js': 'code', '.env': '' });
  chmodSync(join(directory, 'run'), 0o755);
  chmodSync(join(directory, '.env'), 0o600);
  chmodSync(join(directory, 'lib/é.js'), 0o644);
  mkdirSync(join(directory, 'empty'));
  symlinkSync('lib', join(directory, 'alias'));
  symlinkSync('run', join(directory, 'start'));

  const packaged = await zip(directory);
  const entries = unzip(packaged.body());
  expect(entries.map(({ name, mode, content }) => [name, mode, String(content)])).toEqual([
    ['.env', 0o600, ''],
    ['alias/é.js', 0o644, 'code'],
    ['lib/é.js', 0o644, 'code'],
    ['run', 0o755, '#!/bin/sh'],
    ['start', 0o755, '#!/bin/sh'],
  ]);
  const firstOfJanuary1980 = ((1 << 5) | 1) << 16;
  expect(new Set(entries.map(({ timestamp }) => timestamp))).toEqual(new Set([firstOfJanuary1980]));
  expect(packaged).toMatchObject({ size: packaged.body().length, contentType: 'application/zip' });
});

test('its bytes depend on neither the time zone nor the age of the files', () => {
  const directory = directoryWith({ 'index.js': 'code' });
  const first = zipElsewhere(directory, 'export TZ=Pacific/Auckland');
  utimesSync(join(directory, 'index.js'), 1e9, 1e9);
  expect(zipElsewhere(directory, 'export TZ=America/Los_Angeles')).toEqual(first);
});

test('it may hold more files than can be open at once', () => {
  const directory = directoryWith(Object.fromEntries(Array.from({ length: 600 }, (_, i) => [`${i % 200}/${i}`, 'x'])));
  expect(unzip(zipElsewhere(directory, 'ulimit -n 128'))).toHaveLength(600);
});

test('a large zip is streamed, again after a broken attempt, from a file that disposal removes', async () => {
  const packaged = await zip(directoryWith({ large: LARGE, small: 'x' }));
  const abandoned = packaged.body();
  await abandoned[Symbol.asyncIterator]().next();
  const bytes = await buffer(packaged.body());
  expect(bytes.length).toBe(packaged.size);
  expect(unzip(bytes)[0].content.equals(LARGE)).toBe(true);

  await packaged.dispose();
  expect([abandoned.closed, existsSync(abandoned.path)]).toEqual([true, false]);
});

test('a file is sent as it is, and survives disposal', async () => {
  const directory = directoryWith({ 'api.json': '{}', 'model.bin': LARGE });
  const small = await pack({ packaging: 'file', path: join(directory, 'api.json') });
  expect([small.body(), small.size, small.contentType]).toEqual([Buffer.from('{}'), 2, 'application/json']);

  const large = await pack({ packaging: 'file', path: join(directory, 'model.bin') });
  expect((await buffer(large.body())).equals(LARGE)).toBe(true);
  await large.dispose();
  expect(existsSync(join(directory, 'model.bin'))).toBe(true);
});

const running = (script, ...args) => ({
  packaging: 'executable',
  command: [process.execPath, '-e', script, ...args],
  directory: directoryWith(),
});

test('a command runs without a shell, and names the file', async () => {
  const script = `fs.writeFileSync('made', process.argv[1] + process.env.SUFFIX); console.log('made')`;
  const packaged = await pack(running(script, '$HOME; *'), { env: { SUFFIX: '!' } });
  expect(packaged.body()).toEqual(Buffer.from('$HOME; *!'));
});

function linking(target) {
  const path = directoryWith({ 'lib/index.js': '' });
  symlinkSync(target, join(path, 'lib/link'));
  return { packaging: 'zip', path };
}

test.each([
  ['a dangling link', () => linking('gone'), /lib.link is a symbolic link that leads to no file/],
  ['a link to itself', () => linking('link'), /lib.link is a symbolic link that leads to no file/],
  ['a link to its parent', () => linking('..'), /lib.link is a symbolic link to a directory that contains it/],
  ['a name that a zip would change', () => ({ packaging: 'zip', path: directoryWith({ 'a\\b': '' }) }), /backslash/],
  ['a missing directory', () => ({ packaging: 'zip', path: join(directoryWith(), 'gone') }), /no such file/],
  ['a directory as a file', () => ({ packaging: 'file', path: directoryWith() }), /is not a file/],
  ['a command that fails', () => running('console.error(6 * 7); process.exit(1)'), /42/],
  ['a command that names no file', () => running('0'), /did not print the path/],
])('refuses %s', async (_, source, detail) => {
  expect(await problemFrom(pack(source()))).toMatchObject({
    summary: 'the asset Code cannot be packaged',
    detail: expect.stringMatching(detail),
  });
});

test.each([
  ['zipping', () => ({ packaging: 'zip', path: directoryWith({ a: LARGE, b: LARGE, c: LARGE }) })],
  ['a command', () => running('setInterval(() => {}, 1000)')],
])('an abort stops %s', async (_, source) => {
  const controller = new AbortController();
  const reason = new Cancelled('interrupted');
  const packaging = pack(source(), { signal: controller.signal });
  setTimeout(() => controller.abort(reason), 20);
  await expect(packaging).rejects.toBe(reason);
});

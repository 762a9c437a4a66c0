import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadSettings } from '../../src/app/settings.ts';
import { directoryWith, problemFrom } from './project.js';

function load(files) {
  const cwd = directoryWith(files);
  return loadSettings({ cwd, env: { HOME: join(cwd, 'home'), USERPROFILE: join(cwd, 'home') } });
}

test('no files means no settings', async () => {
  expect(await load({})).toEqual({ context: {} });
});

test('cdk.json beats cdk.context.json, which beats the home file', async () => {
  const settings = await load({
    'home/.cdk.json': {
      profile: 'mine',
      output: 'home.out',
      crowfly: { stateBucket: 'home-state', statePrefix: 'me' },
      context: { a: 'home', b: 'home', c: 'home', nested: { home: 1, list: [1, 2] } },
    },
    'cdk.context.json': { b: 'cached', c: 'cached' },
    'cdk.json': {
      app: 'node app.js',
      output: 'out',
      watch: { include: ['**'] },
      crowfly: { stateBucket: 'team-state' },
      context: { c: null, nested: { list: [3] } },
    },
  });
  expect(settings).toEqual({
    app: 'node app.js',
    profile: 'mine',
    output: 'out',
    watch: { include: ['**'] },
    stateBucket: 'team-state',
    statePrefix: 'me',
    context: { a: 'home', b: 'cached', c: null, nested: { home: 1, list: [3] } },
  });
});

test.each([[[{ Key: 'constructor', Value: 'x' }]], [{ constructor: 'x' }]])('reads the tags %j', async (tags) => {
  const settings = await load({ 'cdk.json': { tags } });
  expect(Object.entries(settings.tags)).toEqual([['constructor', 'x']]);
});

test('refuses a build command in the home file', async () => {
  expect(await problemFrom(load({ 'home/.cdk.json': { build: 'make' } }))).toMatchObject({
    code: 'build-in-home-settings',
    at: expect.stringMatching(/\.cdk\.json$/),
  });
});

test.each([
  [{ app: 7 }, /^app: .*string/],
  [{ requireApproval: 'always' }, /^requireApproval: .*"broadening"/],
  [{ context: [] }, /^context: Expected an object/],
  [{ crowfly: { bucket: 'b' } }, /^crowfly\.bucket: unknown key/],
  [{ tags: [{ Key: 'a' }] }, /^tags\.0\.Value: required/],
  [[], /^Expected an object/],
])('refuses the settings %j', async (settings, detail) => {
  expect(await problemFrom(load({ 'cdk.json': settings }))).toMatchObject({
    at: expect.stringMatching(/cdk\.json$/),
    detail: expect.stringMatching(detail),
  });
});

describe('JSON files', () => {
  const text = '{\r\n  "app": "café"\r\n}\r\n';

  test.each([
    ['UTF-8 with a mark', Buffer.from(`\uFEFF${text}`)],
    ['UTF-16LE', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
    ['UTF-16 without a mark', Buffer.from(text, 'utf16le')],
  ])('may be %s', async (_, bytes) => {
    expect((await load({ 'cdk.json': bytes })).app).toBe('café');
  });

  test('are refused, not garbled, in another encoding', async () => {
    expect((await problemFrom(load({ 'cdk.json': Buffer.from(text, 'latin1') }))).code).toBe('unreadable-file');
  });

  test.each([
    ['{\r\n  "a": 1,\r\n}', '"}" at line 3, column 1'],
    ['{\n  "a": oops\n}', '"o" at line 2, column 8'],
    ['{"a": [true, -1.5e3, "\\u00e9\\n", nul]}', '"]" at line 1, column 37'],
    ['{\n  // no\n}', '"/" at line 2, column 3'],
    ['{"a": "b', 'end of file at line 1, column 9'],
    ['{} {}', '"{" at line 1, column 4'],
    ['', 'end of file at line 1, column 1'],
  ])('have their fault located: %j', async (broken, place) => {
    expect((await problemFrom(load({ 'cdk.context.json': broken }))).detail).toBe(`Unexpected ${place}.`);
  });
});

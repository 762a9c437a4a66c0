import { beforeAll, expect, test } from 'vitest';
import { readAssembly } from '../../src/app/assembly.ts';
import { idlePatterns, selectStacks } from '../../src/app/select.ts';
import { assemblyOf, problemFrom } from './project.js';

let assembly;

beforeAll(async () => {
  const directory = await assemblyOf((app, { Stack, Stage }) => {
    const [web, api, data] = ['Web', 'Api', 'Data'].map((id) => new Stack(app, id));
    web.addStackDependency(api);
    api.addStackDependency(data);
    const prod = new Stage(app, 'Prod');
    new Stack(prod, 'Shop').addStackDependency(new Stack(prod, 'Db'));
  });
  assembly = await readAssembly(directory);
});

async function select(command, patterns, { only, ...options } = {}) {
  const stacks = assembly.stacks.filter(({ path }) => !only || only.includes(path));
  return (await selectStacks({ ...assembly, stacks }, { command, patterns, ...options })).map(({ path }) => path);
}

const TOP = ['Data', 'Api', 'Web'];
const PROD = ['Prod/Db', 'Prod/Shop'];

test.each([
  ['deploy', ['Web'], {}, TOP],
  ['deploy', ['Web', 'Data'], { exclusively: true }, ['Data', 'Web']],
  ['deploy', [], { all: true }, TOP],
  ['deploy', ['*'], {}, TOP],
  ['deploy', ['**'], {}, [...TOP, ...PROD]],
  ['deploy', ['Prod/S*', 'Data'], {}, ['Data', ...PROD]],
  ['deploy', [], { only: ['Data', ...PROD] }, ['Data']],
  ['destroy', ['Data'], {}, TOP],
  ['destroy', ['Api'], {}, ['Api', 'Web']],
  ['destroy', ['Api'], { exclusively: true }, ['Api']],
  ['destroy', ['Nothing'], {}, []],
  ['diff', [], {}, TOP],
  ['synth', [], {}, TOP],
  ['synth', [], { only: PROD }, []],
  ['list', [], {}, [...TOP, ...PROD]],
  ['list', ['Api'], { exclusively: true }, ['Data', 'Api']],
])('%s %j with %j selects %j', async (command, patterns, options, expected) => {
  expect(await select(command, patterns, options)).toEqual(expected);
});

test.each([
  ['deploy', [], {}, 'ambiguous-stack'],
  ['destroy', [], {}, 'ambiguous-stack'],
  ['destroy', ['Web'], { all: true }, 'conflicting-selection'],
  ['deploy', [], { all: true, only: PROD }, 'no-top-level-stacks'],
  ['diff', [], { only: PROD }, 'no-top-level-stacks'],
  ['deploy', [], { only: [] }, 'no-stacks'],
  ['synth', [''], {}, 'no-stacks-match'],
])('%s %j with %j is refused: %s', async (command, patterns, options, code) => {
  expect((await problemFrom(select(command, patterns, options))).code).toBe(code);
});

test.each([
  ['Dta', 'Data'],
  ['Shop', 'Prod/Shop'],
  ['Prod-Shop', 'Prod/Shop'],
  ['Prod', "'Prod/*'"],
])('for %s, lists the stacks and suggests %s', async (pattern, suggestion) => {
  expect(await problemFrom(select('deploy', [pattern]))).toMatchObject({
    summary: `No stacks match the name(s) ${pattern}`,
    detail: 'Stacks in the app: Data, Api, Web, Prod/Db, Prod/Shop',
    next: expect.stringContaining(`Did you mean ${suggestion}?`),
  });
});

test('a slip beside a name that matches is pointed out', async () => {
  expect(await idlePatterns(assembly.stacks, ['Web', 'Prod/*', 'Prod/Shpo', 'Elsewhere/*'])).toEqual([
    'No stack matches Prod/Shpo. Did you mean Prod/Shop?',
    'No stack matches Elsewhere/*.',
  ]);
});

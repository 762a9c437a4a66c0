import { PassThrough } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { confirmDataDeletions } from '../../src/actions/watch/deletions.ts';
import { outcomeResult } from '../../src/cli/commands/outcome-result.ts';
import { Reporter } from '../../src/cli/reporter.ts';
import { Cancelled, CrowflyError } from '../../src/core/errors.ts';
import { Unknown } from '../../src/core/value.ts';
import { change, planOf, stackOutcome, step } from './samples.js';

function reporting(values = {}, { isTTY = false, env = {}, command = { changesResources: true } } = {}) {
  const printed = { stdout: '', stderr: '' };
  const stream = (name) => ({ isTTY, writable: true, write: (text) => (printed[name] += text) });
  const stdin = Object.assign(new PassThrough(), { isTTY });
  const reporter = new Reporter({ stdin, stdout: stream('stdout'), stderr: stream('stderr'), env }, values, command);
  const stop = new AbortController();
  return { reporter, printed, stdin, stop, host: reporter.host(stop.signal) };
}

const plan = planOf([change('create', 'Jobs', 'SQS::Queue', { after: { DelaySeconds: 5 } })]);
const taken = { code: 'name-taken', summary: 'name "jobs" is taken', at: 'Shop/Jobs/Resource', next: 'rename it.' };
const ended = (operation, outcome, values = {}) =>
  outcomeResult(operation, { plan, problems: [], ...outcome }, values, { width: 100, elapsed: () => 61_000 });

describe('outcomes', () => {
  test('outputs go to stdout, sorted, and the rest to stderr', () => {
    const { reporter, printed, host } = reporting();
    const settling = [{ path: 'Shop/Orders/Resource', type: 'AWS::DynamoDB::Table', id: 'orders' }];
    const stacks = [stackOutcome('deployed', { outputs: { Url: 'https://x', Arn: 'arn' }, settling })];
    host.tell(step(1, 'done', { time: reporter.startedAt + 1500, elapsed: 300 }));
    reporter.result(ended('deploy', { status: 'succeeded', stacks }));
    expect(printed.stdout).toBe('Shop.Arn = arn\nShop.Url = https://x\n');
    expect(printed.stderr).toBe(`  1.5s   created    Shop/Queue1  SQS::Queue  0.3s

Accepted by AWS, and not yet ready:
  Shop/Orders  DynamoDB::Table  orders

✓ Deployed Shop in 1m01s
  Next: \`crowfly wait\` finishes the deploy.
`);
  });

  test('a partial destroy exits 2, with what remains, the next step and no success mark', () => {
    const { reporter, printed } = reporting();
    const remaining = [{ path: 'Shop/Files/Resource', type: 'AWS::S3::Bucket', id: 'files-1' }];
    const stacks = [stackOutcome('destroyed', { stack: 'Web' }), stackOutcome('partial', { remaining })];
    const result = ended('destroy', { status: 'partial', stacks, problems: [taken], next: 'destroy again.' });
    reporter.result(result);
    expect(result.exitCode).toBe(2);
    expect(printed.stderr).toMatch(/Shop\/Files +S3::Bucket +files-1\n[^]*Next: destroy again.\n$/);
    expect(printed.stderr).not.toContain('✓');
  });

  test('a deploy that rolled back exits 1, and prints no outputs', () => {
    const stacks = [stackOutcome('rolled-back', { outputs: { Url: 'old' } })];
    expect(ended('deploy', { status: 'failed', stacks, problems: [taken] })).toMatchObject({ exitCode: 1, output: [] });
  });

  test("a dry run's plan is printed once, on stdout, with properties", () => {
    const { reporter, printed, host } = reporting({ dryRun: true });
    host.tell({ event: 'plan', plan, time: 0 });
    reporter.result(ended('deploy', { status: 'succeeded', stacks: [stackOutcome('planned')] }, { dryRun: true }));
    expect(printed.stdout).toContain('DelaySeconds: 5');
    expect(printed.stderr).not.toContain('Jobs');
  });
});

describe('errors', () => {
  test('give the cause, the place, the state of things and the next step', () => {
    const { reporter, printed } = reporting();
    reporter.failure(new CrowflyError(taken));
    expect(printed.stderr).toBe(`Error: name "jobs" is taken [name-taken]
  at Shop/Jobs
  Nothing was changed.
  Next: rename it.
`);
  });

  test.each([false, true])('a bug says so, with a stack trace if verbose is %s', (verbose) => {
    const { reporter, printed, host } = reporting({ verbose });
    host.tell(step(1, 'done'));
    reporter.failure(new TypeError('x is undefined'));
    expect(printed.stderr).toContain('This is a bug in crowfly.');
    expect(printed.stderr).not.toContain('Nothing was changed');
    expect(printed.stderr.includes('reporter.test.js')).toBe(verbose);
  });
});

describe('--json', () => {
  test('prints every event and then the error, on stdout alone', () => {
    const { reporter, printed, host } = reporting({ json: true });
    const after = { Password: 'is {{resolve:crowfly:a/b}}', Arn: new Unknown('Jobs.Arn') };
    host.tell({ event: 'plan', plan: planOf([change('create', 'P', 'SSM::Parameter', { after })]), time: 1 });
    reporter.failure(new CrowflyError(taken));
    reporter.notice('too late');
    const [first, ...rest] = printed.stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(first.plan.stacks[0].resources[0].after).toEqual({ Password: 'is ****', Arn: { $unknown: 'Jobs.Arn' } });
    expect(rest).toEqual([{ event: 'error', problems: [taken] }]);
    expect(printed.stderr).toBe('');
  });

  test('keeps events away from a plain document', () => {
    const { reporter, printed } = reporting({ json: true }, { command: { printsDocument: true } });
    reporter.notice('hello');
    reporter.result({ data: [{ id: 'Shop' }] });
    expect(JSON.parse(printed.stdout)).toEqual([{ id: 'Shop' }]);
    expect(printed.stderr).toBe('Note: hello\n');
  });
});

test.each([
  [{}, { isTTY: true }, true],
  [{}, {}, false],
  [{ color: false }, { isTTY: true }, false],
  [{}, { isTTY: true, env: { NO_COLOR: '1' } }, false],
  [{ color: true }, {}, true],
])('with %o on %o, colour is %s', (values, surroundings, coloured) => {
  const { reporter, printed } = reporting(values, surroundings);
  reporter.notice('hello');
  expect(printed.stderr.includes('\u001b[')).toBe(coloured);
});

describe('the prompt', () => {
  const question = { question: 'deploy', plan, securityChanges: 'the tables' };

  test('does not exist without a terminal', () => {
    expect(reporting().host).not.toHaveProperty('ask');
  });

  test.each([
    ['y\n', true],
    [' YES\n', true],
    ['\n', false],
    ['yes?\n', false],
    ['', false],
  ])('takes %j as %s', async (typed, approved) => {
    const { host, stdin, printed } = reporting({ json: true, color: false }, { isTTY: true });
    stdin.end(typed);
    expect(await host.ask(question)).toBe(approved);
    expect(printed.stderr).toMatch(/Jobs[^]*the tables[^]*Deploy these changes\? \(y\/N\)/);
  });

  test('names the data that would be lost', async () => {
    const { host, stdin, printed } = reporting({ color: false }, { isTTY: true });
    const resources = [
      { path: 'Shop/Orders/Resource', stateful: true, replacement: { certain: false, oldCopy: 'delete' } },
      {
        path: 'Shop/Carts/Resource',
        stateful: true,
        deletesData: [{ what: 'the replica in eu-west-1', certain: false }],
      },
    ];
    stdin.end('y\n');
    expect(await host.ask({ question: 'data-loss', plan, resources })).toBe(true);
    expect(printed.stderr).toContain('Shop/Carts: the replica in eu-west-1 may be deleted, and its data lost');
    expect(printed.stderr).not.toContain('Shop/Carts may be replaced');
    expect(printed.stderr).toMatch(/Shop\/Orders may be replaced[^]*After a no[^]*data to be deleted\? \(y\/N\)/);
  });

  test('says so when a watch would delete data, and a no refuses the round', async () => {
    const { host, stdin, printed } = reporting({ color: false }, { isTTY: true });
    const resources = [
      { action: 'delete', path: 'Shop/Orders/Resource', type: 'AWS::DynamoDB::Table', stateful: true, changes: [] },
    ];
    stdin.end('n\n');
    const asking = confirmDataDeletions(host, { ...plan, stacks: [{ ...plan.stacks[0], resources }] });
    await expect(asking).rejects.toMatchObject({ code: 'data-loss' });
    expect(printed.stderr).toMatch(/Shop\/Orders will be deleted, and its data lost\s+Allow this data to be deleted\?/);
  });

  test('ends when the run is interrupted', async () => {
    const { host, stop } = reporting({}, { isTTY: true });
    const answer = host.ask(question);
    stop.abort();
    await expect(answer).rejects.toThrow(Cancelled);
  });
});

test.each([false, true])('no text can carry a control code or a sealed address (json: %s)', (json) => {
  const bad = 'a\u001b[2J\u001b]0;title\u0007\r\u009b31m\u202e{{resolve:crowfly:hidden}}z';
  const { reporter, printed, host } = reporting({ json, verbose: true });
  const problem = { code: bad, summary: bad, at: bad, detail: bad, next: bad };
  const changes = [{ path: bad, before: { [bad]: bad }, after: new Unknown(bad) }];
  const resource = { path: bad, type: bad, id: bad };
  host.tell({ event: 'notice', level: 'info', message: bad, at: bad, time: 0 });
  host.tell({ event: 'app-output', stream: 'stdout', line: bad, time: 0 });
  host.tell({ event: 'plan', plan: planOf([change('update', bad, bad, { changes })], { stack: bad }), time: 0 });
  host.tell(step(1, 'waiting', { waitingFor: bad }));
  host.tell(step(1, 'failed', { problem }));
  const stacks = [stackOutcome('deployed', { outputs: { [bad]: bad }, retained: [resource] })];
  reporter.result(ended('deploy', { status: 'failed', stacks, problems: [problem], next: bad }));
  reporter.failure(new Error(bad));
  const all = printed.stdout + printed.stderr;
  expect(all).toContain('****z');
  expect(all).not.toMatch(/[^\P{Cc}\n]|\u202e|hidden/u);
});

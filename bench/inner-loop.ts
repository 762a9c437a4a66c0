// What a developer waits for again and again, on a copy of examples/serverless.
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Lambda } from '@aws-sdk/client-lambda';
import { MINUTE, SECOND } from '../src/core/clock.ts';
import type { Outcome } from '../src/core/outcome.ts';
import { copyOfExample } from './example-copy.ts';
import { CODE_UPDATE_FLOOR } from './floor.ts';
import { CLI, crowfly, node, ROOT, start } from './processes.ts';
import { withSandbox } from './sandbox.ts';
import { median, repeat, rounded, seconds, type Section } from './section.ts';

const HANDLER = { file: 'functions/orders-api/index.mjs', construct: 'OrdersApi' };
const CDK = join(ROOT, 'node_modules/aws-cdk/bin/cdk');

const LOOK_EVERY = 50;
const GIVE_UP_AFTER = 2 * MINUTE;
/** Long enough for the deploy before to have ended. */
const BETWEEN_SAVES = 3 * SECOND;

export const unchanged: Section = (settings) =>
  withSandbox(settings, async ({ env }) => {
    const { runs = 3, scratch } = settings;
    const place = {
      env: { ...env, CDK_HOME: join(scratch, 'cdk-home') },
      cwd: await copyOfExample('serverless', scratch),
    };
    const synth = async () =>
      (await node([CDK, 'synth', '--quiet', '--no-notices', '--output', join(scratch, 'cdk.out')], place)).elapsed;
    async function deploy(): Promise<number> {
      const { stdout, elapsed } = await crowfly(['deploy', '--yes', '--json'], place);
      const { stacks } = JSON.parse(stdout.trim().split('\n').at(-1) ?? '') as Outcome;
      if (stacks.length > 0 && stacks.every(({ status }) => status === 'unchanged')) return elapsed;
      throw new Error('the second deploy of the same app changed something');
    }
    // Each tool gets one run to fill its caches.
    await crowfly(['deploy', '--yes'], place);
    await synth();
    const pairs = await repeat(runs, async () => ({ ours: await deploy(), theirs: await synth() }));
    const [ours, theirs] = [median(pairs.map((pair) => pair.ours)), median(pairs.map((pair) => pair.theirs))];
    const row = {
      '`crowfly deploy` (s)': seconds(ours),
      '`cdk synth` (s)': seconds(theirs),
      Ratio: rounded(ours / theirs),
    };
    return { title: 'An unchanged app, synthesis included', runs, rows: [row] };
  });

async function until<T>(what: string, look: () => Promise<T | undefined | false>, signal: AbortSignal): Promise<T> {
  for (const deadline = Date.now() + GIVE_UP_AFTER; Date.now() < deadline; await sleep(LOOK_EVERY)) {
    signal.throwIfAborted();
    const found = await look();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export const watch: Section = (settings) =>
  withSandbox(settings, async ({ env, config }) => {
    const { runs = 5, scratch, timeScale } = settings;
    const cwd = await copyOfExample('serverless', scratch);
    const lambda = new Lambda(config);
    const { child, done } = start(process.execPath, [CLI, 'watch', '--yes'], { env, cwd });
    const ending = new AbortController();
    const ended = done.then(
      () => ending.abort(new Error('watch ended by itself')),
      (error: unknown) => ending.abort(error),
    );
    const find = async () =>
      (await lambda.listFunctions({})).Functions?.find(({ FunctionName }) => FunctionName?.includes(HANDLER.construct));
    try {
      const { FunctionName } = await until('the first deploy', find, ending.signal);
      const look = () => lambda.getFunctionConfiguration({ FunctionName });
      // The first save falls into the first deploy, and does not count.
      const [, ...times] = await repeat(runs + 1, async (index) => {
        await sleep(BETWEEN_SAVES);
        const before = await look();
        const isLive = async () => {
          const { CodeSha256, LastUpdateStatus } = await look();
          return CodeSha256 !== before.CodeSha256 && LastUpdateStatus === 'Successful';
        };
        const savedAt = performance.now();
        await appendFile(join(cwd, HANDLER.file), `export const edit${index} = true;\n`);
        await until('the new code', isLive, ending.signal);
        return performance.now() - savedAt;
      });
      const [time, floor] = [median(times), CODE_UPDATE_FLOOR * timeScale];
      const row = {
        'Floor (s)': seconds(floor),
        'crowfly (s)': seconds(time),
        'Above the floor (s)': seconds(time - floor),
      };
      return { title: `\`watch\`, from saving a handler to live, at time scale ${timeScale}`, runs, rows: [row] };
    } finally {
      child.kill();
      await ended;
    }
  });

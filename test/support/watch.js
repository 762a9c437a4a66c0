// A project under `crowfly watch`, whose app is a script run with the real aws-cdk-lib.
import { readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, vi } from 'vitest';
import { newProject } from './project.js';

export const until = (check) => vi.waitFor(check, { timeout: 90_000, interval: 20 });

export const handler = (reply) => `exports.handler = async () => ${JSON.stringify(reply)};\n`;

/** `body` has `cdk`, `fs`, `stack`, and `fn(id, directory, assetOptions, props)`. */
export const appWith = (body) => `
const fs = require('node:fs');
const cdk = require('aws-cdk-lib');
const lambda = cdk.aws_lambda;
fs.appendFileSync('runs.txt', '.');
const stack = new cdk.Stack(new cdk.App(), 'App');
const fn = (id, directory, options, props) => new lambda.Function(stack, id, {
  functionName: id, runtime: lambda.Runtime.NODEJS_22_X, handler: 'index.handler',
  code: lambda.Code.fromAsset(directory, options), ...props,
});
${body}
`;

export async function watchedProject(sandbox, files) {
  const project = await newProject(sandbox);
  symlinkSync(resolve('node_modules'), join(project.directory, 'node_modules'));
  for (const [path, content] of Object.entries(files)) project.write(path, content);

  function watch(args, env) {
    const { child, done, text } = project.start([...args, '--json', '--no-validation', '--iam-wait', '0s'], { env });
    const events = (kind) =>
      text.stdout
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .filter(({ event }) => event === kind);
    let [rests, rounds] = [0, 0];
    return {
      events,
      /** Waits until it has nothing left to do, and gives the rounds since the last call. */
      async settled() {
        await until(() => expect(events('watching').length, text.output).toBeGreaterThan(rests));
        rests = events('watching').length;
        const ended = events('round-ended');
        const all = events('round').map((round, i) => ({ ...round, ...ended[i] }));
        return all.slice(rounds, (rounds = all.length));
      },
      stop() {
        child.kill('SIGINT');
        return done;
      },
    };
  }
  return { ...project, watch, appRuns: () => readFileSync(join(project.directory, 'runs.txt'), 'utf8').length };
}

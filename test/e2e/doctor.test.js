import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bootstrap, doctor } from '../../dist/index.js';
import { ACCOUNT } from '../support/aws.js';
import { newProject } from '../support/project.js';
import { refuse, useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

const statuses = (findings) => Object.fromEntries(findings.map(({ check, status }) => [check, status]));

test('what a deploy would make or can do without is no problem, and nothing is written', async () => {
  const project = await newProject(sandbox);
  const env = { CDK_DOCKER: join(project.directory, 'absent'), PATH: project.directory };
  const { stdout, calls } = await project.run(['doctor'], { env });
  expect(stdout).toMatch(new RegExp(`ok +credentials +account ${ACCOUNT}, as arn:`));
  expect(stdout).toMatch(/warning +state bucket +crowfly-state-\d+ does not exist\n +Next: run `crowfly bootstrap`/);
  expect(stdout).toMatch(/warning +docker .*absent is not installed/);
  expect(stdout).toMatch(/warning +sandbox +it cannot start/);
  expect(calls.filter(({ writes }) => writes)).toEqual([]);

  const needed = await project.run(['doctor', '--sandbox', '--json'], { env, code: 1 });
  const { ready, findings } = JSON.parse(needed.stdout);
  expect([ready, statuses(findings), needed.calls]).toEqual([false, { docker: 'warning', sandbox: 'problem' }, []]);
});

test('each thing that would stop a deploy is a problem with a next step', async () => {
  const project = await newProject(sandbox);
  // Node stands in for Docker: it runs the file called "info", if there is one.
  const env = {
    XDG_CACHE_HOME: join(project.directory, '.cache'),
    HOME: project.directory,
    CDK_DOCKER: process.execPath,
  };
  const credentials = { accessKeyId: 'sandbox', secretAccessKey: 'sandbox' };
  const options = { cwd: project.directory, env, endpoint: sandbox.endpoint, credentials, region: 'us-east-1' };
  const problems = async (more) => (await doctor({ ...options, ...more })).filter(({ status }) => status === 'problem');
  const only = (check, summary) => [
    expect.objectContaining({ check, summary: expect.stringMatching(summary), next: expect.any(String) }),
  ];
  await bootstrap(options);
  const fine = { region: 'ok', credentials: 'ok', 'state-bucket': 'ok', 'asset-bucket': 'ok' };
  expect(statuses(await doctor(options))).toEqual({ ...fine, docker: 'warning' });
  project.write('info', '');
  expect(statuses(await doctor({ ...options, region: undefined }))).toEqual({
    ...fine,
    region: 'warning',
    docker: 'ok',
  });

  expect(await problems({ region: 'Frankfurt' })).toEqual(only('region', /"Frankfurt" is not/));
  expect(await problems({ stateBucket: 'mistyped' })).toEqual(only('state-bucket', /mistyped does not exist/));
  const denying = (matches, code) =>
    sandbox.intercept((call, forward) =>
      matches(call) ? refuse(call, { status: 403, code, message: 'No.' }) : forward(),
    );
  denying(({ input }) => input?.Bucket?.startsWith('crowfly-assets'), 'AccessDenied');
  expect(await problems()).toEqual(only('asset-bucket', /may not use it/));
  // The account is remembered by now.
  denying(({ service }) => service === 'sts', 'InvalidClientTokenId');
  expect(await problems()).toEqual(only('credentials', /credentials/));
  project.write('cdk.json', '{');
  expect(await problems()).toEqual(only('settings', /cdk\.json.*not valid JSON/));
  await expect(doctor({ ...options, signal: AbortSignal.abort() })).rejects.toThrow('interrupted');
});

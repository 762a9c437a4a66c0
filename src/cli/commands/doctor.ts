import type { Finding } from '../../actions/doctor-types.ts';
import { defineCommand } from '../command.ts';
import { awsFlags } from '../flags/shared.ts';

const { profile, region, roleArn, stateBucket, proxy, caBundlePath } = awsFlags;

async function sandboxFinding(env: NodeJS.ProcessEnv, needed = false): Promise<Finding & { running?: true }> {
  const check = 'sandbox';
  const { motoAvailability, sandboxStatus } = await import('../../sandbox/index.ts');
  const sandbox = await sandboxStatus({ env });
  if (sandbox) return { check, status: 'ok', summary: `it is running at ${sandbox.endpoint}`, running: true };
  const moto = await motoAvailability(env);
  if (moto === 'missing') {
    const summary = 'it cannot start: neither moto nor a tool to install it is on PATH';
    const next = 'to use --sandbox, install uv, Python 3.10 or later, or micromamba.';
    return { check, status: needed ? 'problem' : 'warning', summary, next };
  }
  const summary = `it is not running${moto === 'installable' ? ', and its first start will install moto' : ''}`;
  return { check, status: 'ok', summary, next: 'to use it, add --sandbox to a command.' };
}

export const doctorCommand = defineCommand({
  name: 'doctor',
  summary: 'check credentials, region, buckets, Docker and the sandbox',
  printsDocument: true,
  controlsSandbox: true,
  flags: {
    sandbox: { help: 'check the sandbox in place of AWS, without starting it' },
    profile,
    region,
    roleArn,
    stateBucket,
    proxy,
    caBundlePath,
  },
  examples: {
    doctor: 'exit 1 if something would stop a deploy',
    'doctor --profile prod --json': 'for one profile, as JSON',
  },
  async run(values, { common, env, notice }) {
    const { doctor, dockerFinding } = await import('../../actions/doctor.ts');
    const { running, ...sandbox } = await sandboxFinding(env, values.sandbox);
    const access =
      values.sandbox && running ? await (await import('../enter-sandbox.ts')).enterSandbox(values, env, notice) : {};
    const options = { ...values, ...common, ...access };
    // A sandbox that has yet to start has no account to look at.
    const findings = [
      ...(values.sandbox && !running ? [await dockerFinding(options)] : await doctor(options)),
      sandbox,
    ];
    const ready = findings.every(({ status }) => status !== 'problem');
    const { findingLines } = await import('../render/findings.ts');
    return { exitCode: ready ? 0 : 1, data: { ready, findings }, output: findingLines(findings, ready) };
  },
});

import { CrowflyError } from '../../core/errors.ts';

/** The port that the user asks for, or 0 for any free one. */
export function chosenPort(env: NodeJS.ProcessEnv): number {
  const text = env.CROWFLY_SANDBOX_PORT || '0';
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new CrowflyError({
    code: 'sandbox-port',
    summary: `${JSON.stringify(text)} is not a port`,
    at: 'CROWFLY_SANDBOX_PORT',
    next: 'Give a number from 1 to 65535, or unset it to take a free port.',
  });
}

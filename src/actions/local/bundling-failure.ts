import { CrowflyError } from '../../core/errors.ts';

/** What aws-cdk-lib throws when a bundler, or the image that it runs in, fails. */
const BUNDLING = /^the app failed: (.*(?:Failed to bundle asset|Bundling did not produce|docker (?:exited|ENOENT)).*)/;

/** A fault in a function's code must not read as one in the app. */
export function explainBundling(error: unknown): never {
  const problem = error instanceof CrowflyError && error.code === 'app-failed' ? error.problems[0] : undefined;
  const [, reason] = BUNDLING.exec(problem?.summary ?? '') ?? [];
  if (!problem || reason === undefined) throw error;
  throw new CrowflyError({
    code: 'bundling-failed',
    summary: 'the code could not be bundled',
    at: problem.at,
    detail: [reason, problem.detail].filter(Boolean).join('\n'),
    next: 'fix what the bundler reports above. If it runs in Docker, check that Docker is running.',
  });
}

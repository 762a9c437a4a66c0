// For tests of `sweep` and `gc`, which call the library in this process and edit stored state.
import { S3 } from '@aws-sdk/client-s3';
import { vi, onTestFinished } from 'vitest';
import { ACCOUNT } from './aws.js';

export const STATE_BUCKET = `crowfly-state-${ACCOUNT}`;

/** The options that point a library call at the sandbox. */
export function libraryOptions(sandbox, project) {
  const env = { ...sandbox.env, XDG_CACHE_HOME: `${project.directory}/.cache` };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  return { cwd: project.directory };
}

export function stateDocument(sandbox, stackName, region = 'us-east-1') {
  const s3 = sandbox.client(S3);
  const where = { Bucket: STATE_BUCKET, Key: `crowfly/${region}/${stackName}.json` };
  return {
    write: (body) => s3.putObject({ ...where, Body: typeof body === 'string' ? body : JSON.stringify(body) }),
    remove: () => s3.deleteObject(where),
  };
}

export const someonesLease = (state) => ({
  ...state,
  lease: {
    id: 'theirs',
    operation: 'deploy',
    holder: { user: 'ci', host: 'elsewhere', pid: 1, pidSpace: 'theirs' },
    expiresAt: Date.now() + 60_000,
  },
});

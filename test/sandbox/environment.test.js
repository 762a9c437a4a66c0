import { expect, test } from 'vitest';
import { sandboxEnvironment } from '../../src/sandbox/index.ts';

const endpoint = 'http://127.0.0.1:4566';

test('unsets what could lead to a real account, and nothing else', () => {
  const dangerous = [
    'AWS_PROFILE',
    'AWS_SESSION_TOKEN',
    'AWS_ENDPOINT_URL_S3',
    'AWS_IGNORE_CONFIGURED_ENDPOINT_URLS',
    'AWS_WEB_IDENTITY_TOKEN_FILE',
    'AWS_CONTAINER_CREDENTIALS_FULL_URI',
  ];
  const names = [
    ...dangerous,
    'PATH',
    'AWS_MAX_ATTEMPTS',
    'AWS_ACCESS_KEY_ID',
    'AWS_SECRET_ACCESS_KEY',
    'AWS_CONFIG_FILE',
  ];
  const env = Object.fromEntries(names.map((name) => [name, 'real']));
  const { set, unset } = sandboxEnvironment(endpoint, env);
  expect(unset).toEqual(dangerous);
  const survivors = names.filter((name) => !unset.includes(name) && { ...env, ...set }[name] === 'real');
  expect(survivors).toEqual(['PATH', 'AWS_MAX_ATTEMPTS']);
  expect(set).toMatchObject({ AWS_ENDPOINT_URL: endpoint, AWS_EC2_METADATA_DISABLED: 'true' });
});

test.each([
  [{}, { AWS_REGION: 'us-east-1' }],
  [{ AWS_DEFAULT_REGION: 'eu-west-1' }, { AWS_REGION: 'eu-west-1' }],
  [{ AWS_REGION: 'eu-west-2', AWS_DEFAULT_REGION: 'eu-west-1' }, { AWS_DEFAULT_REGION: 'eu-west-2' }],
  [{ HTTP_PROXY: 'http://127.0.0.1:9', NO_PROXY: 'a.test' }, { NO_PROXY: 'a.test,127.0.0.1' }],
])('given %o, sets %o', (env, expected) => {
  expect(sandboxEnvironment(endpoint, env).set).toMatchObject(expected);
});

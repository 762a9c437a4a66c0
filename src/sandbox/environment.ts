import { devNull } from 'node:os';

export interface EnvironmentChange {
  readonly set: Record<string, string>;
  readonly unset: string[];
}

export const DEFAULT_REGION = 'us-east-1';

/** Variables that lead an SDK to other credentials or to another endpoint. */
const LEADS_ELSEWHERE = [
  /^AWS_(DEFAULT_)?PROFILE$/,
  /^AWS_(SESSION|SECURITY)_TOKEN$/,
  /^AWS_(ACCESS_KEY|SECRET_KEY|ACCOUNT_ID|CREDENTIAL_.+|BEARER_TOKEN_.+)$/,
  /^AMAZON_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)$/,
  /^AWS_(ROLE_ARN|ROLE_SESSION_NAME|WEB_IDENTITY_TOKEN_FILE|CONTAINER_.+)$/,
  /^AWS_(ENDPOINT_URL_.+|IGNORE_CONFIGURED_ENDPOINT_URLS|USE_FIPS_ENDPOINT|USE_DUALSTACK_ENDPOINT)$/,
  /^CDK_DEFAULT_ACCOUNT$/,
];

/** What a process with the environment `env` needs in order to use the sandbox, and never real credentials. */
export function sandboxEnvironment(endpoint: string, env: NodeJS.ProcessEnv): EnvironmentChange {
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || DEFAULT_REGION;
  return {
    set: {
      AWS_ACCESS_KEY_ID: 'sandbox',
      AWS_SECRET_ACCESS_KEY: 'sandbox',
      AWS_ENDPOINT_URL: endpoint,
      AWS_REGION: region,
      AWS_DEFAULT_REGION: region,
      AWS_EC2_METADATA_DISABLED: 'true',
      // The default profile can hold credentials and endpoints too.
      AWS_CONFIG_FILE: devNull,
      AWS_SHARED_CREDENTIALS_FILE: devNull,
      ...bypassingProxy(endpoint, env),
    },
    // Windows ignores the case of a variable's name.
    unset: Object.keys(env).filter((name) => LEADS_ELSEWHERE.some((pattern) => pattern.test(name.toUpperCase()))),
  };
}

function bypassingProxy(endpoint: string, env: NodeJS.ProcessEnv): Record<string, string> {
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name) && env[name])) return {};
  const { hostname } = new URL(endpoint);
  const hosts = (env.no_proxy || env.NO_PROXY || '').split(',').map((host) => host.trim());
  if (hosts.includes('*') || hosts.includes(hostname)) return {};
  const value = [...hosts.filter(Boolean), hostname].join(',');
  return { NO_PROXY: value, no_proxy: value };
}

/** A copy of `env` without any AWS setting, for processes that have no business with an account. */
export function withoutAws(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^(AWS|AMAZON|BOTO)_/i.test(name)));
}

// How a container reaches an AWS endpoint on this machine's loopback.
import { mapValues } from '../core/json.ts';
import type { Variables } from '../core/local-code.ts';

/** Docker Desktop leads this name to the machine's loopback. A Linux engine leads it to its bridge. */
export const HOST_NAME = 'host.docker.internal';

const LOOPBACK = /^(https?:\/\/)(localhost|127(?:\.\d+){3}|\[::1\])(?=[:/]|$)/;

const isLocalEndpoint = (name: string, value: string) => name.startsWith('AWS_ENDPOINT_URL') && LOOPBACK.test(value);

export const hasLoopbackEndpoint = (env: Variables) => Object.entries(env).some((pair) => isLocalEndpoint(...pair));

/** In a container's own network, loopback is the container. */
export const viaHostName = (env: Variables): Variables =>
  mapValues(env, (value, name) => (isLocalEndpoint(name, value) ? value.replace(LOOPBACK, `$1${HOST_NAME}`) : value));

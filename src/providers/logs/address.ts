import { arnOf } from '../../core/environment.ts';
import type { Context } from '../provider.ts';

/** The form that CloudWatch Logs takes. The `Arn` attribute adds `:*`, which calls refuse. */
export const groupArn = ({ environment, id }: Pick<Context, 'environment'> & { readonly id: string }) =>
  arnOf(environment, 'logs', `log-group:${id}`);

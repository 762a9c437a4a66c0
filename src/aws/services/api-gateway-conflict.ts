import { MINUTE } from '../../core/clock.ts';
import type { TransientError } from '../service.ts';

/** Both versions of API Gateway take one change to an API at a time. */
export const API_BUSY: TransientError = {
  code: 'ConflictException',
  message: /concurrent modification|try again later/i,
  cause: 'busy',
  waitingFor: 'another change to the API',
  lastsAtMost: 2 * MINUTE,
};

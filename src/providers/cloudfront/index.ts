import { distribution } from './distribution.ts';
import { originAccessControl } from './origin-access-control.ts';
import { originAccessIdentity } from './origin-access-identity.ts';

export const providers = [distribution, originAccessControl, originAccessIdentity];

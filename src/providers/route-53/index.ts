import { hostedZone } from './hosted-zone.ts';
import { recordSet, recordSetGroup } from './record-set.ts';

export const providers = [hostedZone, recordSet, recordSetGroup];

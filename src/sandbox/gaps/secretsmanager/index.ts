import { rotationGaps } from './rotation.ts';
import { secretGaps } from './secrets.ts';

/** Where moto departs from Secrets Manager. */
export const secretsManagerGaps = [rotationGaps, secretGaps];

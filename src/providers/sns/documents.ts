import { sameJson } from '../../core/json.ts';
import { parsed } from '../parts/shapes.ts';

/** An attribute that holds JSON. One that was removed may stay behind as `{}`. */
export function documentOf(attribute: string | undefined) {
  const document = parsed(attribute);
  return sameJson(document, {}) ? undefined : document;
}

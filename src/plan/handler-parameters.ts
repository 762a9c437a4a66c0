// A custom resource in an earlier stack can write an SSM parameter. The value is then read only once that has run.
import { CrowflyError } from '../core/errors.ts';
import { Unknown, type Value } from '../core/value.ts';
import type { World } from './inputs.ts';

export interface EarlierHandler {
  readonly path: string;
  /** What is known of its properties before anything is deployed, as JSON. */
  readonly text: string;
  /** Makes the reader wait for it. Unknown for as long as it is yet to run. */
  readonly ref: () => Value;
}

/** A name's version, its ARN's prefix and its leading slash are not always written with it. */
const bareName = (selector: string) => selector.replace(/^(arn:.*?:parameter)?\/?|:\d+$/g, '');

const mentions = ({ text }: EarlierHandler, selector: string) =>
  text.split(/[^\w./-]+/).some((word) => bareName(word) === bareName(selector));

function readAfter(world: World, selector: string, writers: readonly EarlierHandler[]): string | Unknown {
  const pending = writers.filter(({ ref }) => ref() instanceof Unknown);
  if (pending.length > 0) return new Unknown(`SSM parameter ${selector}`);
  return world.ssmParameterAfter(selector, writers.map(({ path }) => path).join(', '));
}

/** A parameter waits for the handlers that name it. One that none names and that does not exist waits for them all. */
export function parameterAfterHandlers(
  world: World,
  selector: string,
  handlers: readonly EarlierHandler[],
): string | Unknown {
  const naming = handlers.filter((handler) => mentions(handler, selector));
  if (naming.length > 0) return readAfter(world, selector, naming);
  try {
    return world.ssmParameter(selector);
  } catch (error) {
    const missing = error instanceof CrowflyError && error.code === 'missing-ssm-parameter';
    if (!missing || handlers.length === 0) throw error;
    return readAfter(world, selector, handlers);
  }
}

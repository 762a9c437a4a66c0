// Evaluates a template without anything deployed, to see what refers to what.
import { Unknown } from '../../core/value.ts';
import type { Scope } from '../../template/scope.ts';
import type { LocalStack } from './stack.ts';
import { Reference } from './types.ts';

/** Each resource reads as a `Reference`, through the outputs of the app's other stacks too. */
export function sketchScope(
  stacks: readonly LocalStack[],
  stack: LocalStack,
  onRead: (read: Reference) => void,
): Scope {
  const { world } = stack.source;
  const { account, region } = stack.site.environment;
  const read = (logicalId: string, attribute?: string) => {
    const resource = stack.resources.get(logicalId);
    if (!resource) return new Unknown(logicalId);
    const reference = new Reference(resource, attribute);
    onRead(reference);
    return reference;
  };
  const output = (producer: LocalStack | undefined, name = '') =>
    producer?.tree.outputs.get(name)?.value(sketchScope(stacks, producer, onRead));
  return {
    ...world,
    ref: read,
    attribute: read,
    importValue(name) {
      const producer = stacks.find(
        ({ tree, site: { environment } }) =>
          tree.exports.has(name) && environment.account === account && environment.region === region,
      );
      return output(producer, producer?.tree.exports.get(name)) ?? world.importValue(name);
    },
    stackOutput(address) {
      const producer = stacks.find(
        ({ site: { artifact, environment } }) =>
          artifact.stackName === address.stackName &&
          environment.region === (address.region ?? region) &&
          environment.account === (address.roleArn?.split(':')[4] ?? account),
      );
      return output(producer, address.outputName) ?? world.stackOutput(address);
    },
  };
}

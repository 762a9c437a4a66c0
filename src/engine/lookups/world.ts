import { replaceSecretReferences } from '../../core/secret-text.ts';
import { Unknown } from '../../core/value.ts';
import type { World } from '../../plan/inputs.ts';
import type { InventoryType } from '../../template/parameter-types.ts';
import type { OpenStack } from '../open-stack.ts';
import type { TemplateSources } from '../templates/sources.ts';
import type { Answers } from './answers.ts';
import type { OtherStacks } from './other-stacks.ts';

/** Answers a stack's questions from AWS. Each kind of lookup loads its SDK client only when a template needs it. */
export function worldOf(stack: OpenStack, answers: Answers, others: OtherStacks, files: TemplateSources): World {
  const { aws, vault } = stack;
  const place = `${stack.name.account}/${aws.region}`;
  const parameter = (selector: string, when: string) =>
    answers.get(`SSM parameter ${selector} in ${place}${when}`, async () =>
      (await import('./ssm.ts')).parameterValue(aws, selector, { secure: false }),
    );
  return {
    ...files,
    ssmParameter: (selector) => parameter(selector, ''),
    ssmParameterAfter: (selector, writers) => parameter(selector, ` after ${writers}`),
    zones: (of) =>
      answers.get(`zones of ${of} for ${place}`, async () =>
        (await import('./ec2.ts')).availabilityZones(aws.inRegion(of)),
      ),
    inventory: (type, ids) =>
      answers.get(`${type} ${JSON.stringify(ids)} in ${place}`, async () =>
        (await import('./inventory.ts')).inventory(aws, type as InventoryType, ids),
      ),
    importValue: (name) => answers.get(`export ${name} in ${place}`, () => others.exportValue(stack, name)),
    stackOutput: (address) =>
      answers.get(`output ${JSON.stringify(address)} from ${place}`, () => others.outputValue(stack, address)),
    seal: (secret) => vault.seal(secret),
    unseal(text) {
      let unknown: Unknown | undefined;
      const plain = replaceSecretReferences(text, ({ store, address, text: reference }) => {
        if (store !== 'crowfly') return reference;
        const value = vault.peek(address) ?? answers.get(`secret ${address}`, () => vault.open(address));
        if (value instanceof Unknown) unknown = value;
        return value instanceof Unknown ? '' : value;
      });
      return unknown ?? plain;
    },
  };
}

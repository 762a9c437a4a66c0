import {
  type DeliveryStreamDescription,
  StartDeliveryStreamEncryptionCommand,
  StopDeliveryStreamEncryptionCommand,
} from '@aws-sdk/client-firehose';
import type { Aws } from '../../aws/aws.ts';
import { firehose } from '../../aws/services/firehose.ts';
import type { DeliveryStream } from '../../schema/generated/aws-kinesisfirehose.ts';
import { facetsOf } from '../parts/facets.ts';
import { loosely } from '../parts/shapes.ts';
import { active, failure } from './status.ts';

export function liveEncryption({ DeliveryStreamEncryptionConfiguration: live }: DeliveryStreamDescription) {
  if (!live?.KeyType || live.Status === 'DISABLED') return undefined;
  return { KeyType: live.KeyType, KeyARN: live.KeyARN };
}

/** Only the change that failed may report it: the status stays until the next one. */
async function switched(aws: Aws, name: string) {
  const { Status, FailureDescription } = (await active(aws, name)).DeliveryStreamEncryptionConfiguration ?? {};
  if (Status?.endsWith('_FAILED')) throw failure(`the encryption of "${name}" is ${Status}`, FailureDescription);
}

/** Firehose allows 25 of these calls a day, so none is made for what a stream already has. */
export const encryption = facetsOf<DeliveryStream>().putOrRemove('DeliveryStreamEncryptionConfigurationInput', {
  async put(wanted, { aws, id }) {
    const { Status, KeyType, KeyARN } = (await active(aws, id)).DeliveryStreamEncryptionConfiguration ?? {};
    if (Status === 'ENABLED' && KeyType === wanted.KeyType && KeyARN === wanted.KeyARN) return;
    const input = { DeliveryStreamName: id, DeliveryStreamEncryptionConfigurationInput: wanted };
    await aws.send(firehose, new StartDeliveryStreamEncryptionCommand(loosely(input)));
    await switched(aws, id);
  },
  async remove({ aws, id }) {
    if (!liveEncryption(await active(aws, id))) return;
    await aws.send(firehose, new StopDeliveryStreamEncryptionCommand({ DeliveryStreamName: id }));
    await switched(aws, id);
  },
});

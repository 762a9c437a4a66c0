// Whether a key is enabled, and whether it rotates. KMS changes the rotation only of a key that is enabled.
import {
  DisableKeyCommand,
  DisableKeyRotationCommand,
  EnableKeyCommand,
  EnableKeyRotationCommand,
  GetKeyRotationStatusCommand,
} from '@aws-sdk/client-kms';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { kms } from '../../aws/services/kms.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Key } from '../../schema/generated/aws-kms.ts';
import type { Facet } from '../define.ts';

const DEFAULT_ROTATION_DAYS = 365;

const isEnabled = ({ Enabled = true }: Key) => Enabled;

const rotationDays = ({ EnableKeyRotation, RotationPeriodInDays = DEFAULT_ROTATION_DAYS }: Key) =>
  EnableKeyRotation ? RotationPeriodInDays : undefined;

export async function readRotation(aws: Aws, KeyId: string): Promise<Key> {
  const live = await aws.send(kms, new GetKeyRotationStatusCommand({ KeyId }));
  return { EnableKeyRotation: live.KeyRotationEnabled, RotationPeriodInDays: live.RotationPeriodInDays };
}

export const enable: Facet<Key> = {
  properties: ['Enabled'],
  when: ({ previous, properties }) => !isEnabled(previous) && isEnabled(properties),
  async apply({ aws, id }) {
    await aws.send(kms, new EnableKeyCommand({ KeyId: id }));
  },
};

export const rotation: Facet<Key> = {
  properties: ['EnableKeyRotation', 'RotationPeriodInDays'],
  // Keys that cannot rotate refuse even DisableKeyRotation, so "false" and "left out" must count as the same.
  when: ({ previous, properties }) => rotationDays(previous) !== rotationDays(properties),
  async apply({ aws, id, previous, properties }) {
    const days = rotationDays(properties);
    if (!isEnabled(properties)) {
      // An earlier attempt may have finished, and the key would now refuse the call.
      if (rotationDays(await readRotation(aws, id)) === days) return;
      if (!isEnabled(previous)) {
        throw new CrowflyError({
          code: 'key-disabled',
          summary: `KMS cannot change the rotation of key ${id} while it is disabled`,
          next: 'enable the key in the deploy that changes its rotation, and disable it again in the next.',
        });
      }
    }
    await (days === undefined
      ? aws.send(kms, new DisableKeyRotationCommand({ KeyId: id }))
      : aws.send(kms, new EnableKeyRotationCommand({ KeyId: id, RotationPeriodInDays: days })));
  },
};

export const disable: Facet<Key> = {
  properties: ['Enabled'],
  when: ({ previous, properties }) => isEnabled(previous) && !isEnabled(properties),
  async apply({ aws, id }) {
    // A key that still waits for its material is not enabled in the first place.
    await tolerating(aws.send(kms, new DisableKeyCommand({ KeyId: id })), 'KMSInvalidStateException', /pending import/);
  },
};

import {
  AssociateIamInstanceProfileCommand,
  DescribeIamInstanceProfileAssociationsCommand,
  DisassociateIamInstanceProfileCommand,
  type IamInstanceProfileAssociation as Association,
  type IamInstanceProfile,
  ReplaceIamInstanceProfileAssociationCommand,
} from '@aws-sdk/client-ec2';
import { tolerating } from '../../../../aws/aws-error.ts';
import { ec2 } from '../../../../aws/services/ec2.ts';
import { SECOND } from '../../../../core/clock.ts';
import type { Instance } from '../../../../schema/generated/aws-ec2.ts';
import { facetsOf } from '../../../parts/facets.ts';
import type { Existing } from '../../../provider.ts';
import { Kind } from '../../kind.ts';
import { inherited } from './inherited.ts';
import { stateOf, type Target, untilSteady } from './states.ts';

const ATTACHING = { waitingFor: 'the instance to get its profile', expected: 2 * SECOND };

const associations = new Kind({
  idFilter: 'instance-id',
  command: (Filters, NextToken) => new DescribeIamInstanceProfileAssociationsCommand({ Filters, NextToken }),
  items: (page) => page.IamInstanceProfileAssociations?.filter(({ State }) => !State?.startsWith('dis')),
  idOf: (item) => item.InstanceId,
  key: 'profile associations',
});

export const profileSpecification = (profile: string) =>
  profile.startsWith('arn:') ? { Arn: profile } : { Name: profile };

const nameIn = (nameOrArn: string | undefined) => nameOrArn?.split('/').at(-1);

export const profileName = (profile: IamInstanceProfile | undefined) => nameIn(profile?.Arn);

const holds = (association: Association | undefined, profile: string) =>
  profileName(association?.IamInstanceProfile)?.toLowerCase() === nameIn(profile)?.toLowerCase();

const associate = ({ aws, id }: Target, profile: string) =>
  aws.send(
    ec2,
    new AssociateIamInstanceProfileCommand({ InstanceId: id, IamInstanceProfile: profileSpecification(profile) }),
  );

/** With a profile that is seconds old, a launch can succeed and leave the instance without it. */
export async function ensureProfile(resource: Existing<Instance>): Promise<void> {
  const { aws, id, properties, site } = resource;
  const profile = properties.IamInstanceProfile;
  if (profile === undefined) return;
  const found = await associations.lookUp(aws, id);
  if (found?.State === 'associated') return;
  // The refusal means that it has one after all, which the description did not show yet.
  if (!found && (await tolerating(associate(resource, profile), 'IncorrectState', /existing association/))) {
    site.warn(
      `the instance was running without its profile ${profile}, and has been given it; check its user data's work`,
    );
  }
  await associations.until(aws, id, ATTACHING, ({ State }) => State === 'associated');
}

export const profileFacet = facetsOf<Instance>().together(['IamInstanceProfile'], async (change) => {
  const { aws, id, properties } = change;
  const { Arn, Name } = (properties.IamInstanceProfile ? {} : await inherited(change)).IamInstanceProfile ?? {};
  const profile = properties.IamInstanceProfile ?? Arn ?? Name;
  const running = stateOf(await untilSteady(change)) === 'running';
  const found = await associations.lookUp(aws, id);
  if (profile !== undefined && holds(found, profile)) return;

  const AssociationId = found?.AssociationId;
  if (found && running && profile !== undefined) {
    const IamInstanceProfile = profileSpecification(profile);
    await aws.send(ec2, new ReplaceIamInstanceProfileAssociationCommand({ AssociationId, IamInstanceProfile }));
  } else {
    // Only a running instance's can be swapped in one step.
    if (found) await aws.sendIfExists(ec2, new DisassociateIamInstanceProfileCommand({ AssociationId }));
    if (profile !== undefined) await associate(change, profile);
  }
  if (running && profile !== undefined) await associations.until(aws, id, ATTACHING, (live) => holds(live, profile));
});

import {
  CreatePolicyCommand,
  CreatePolicyVersionCommand,
  DeletePolicyCommand,
  DeletePolicyVersionCommand,
  GetPolicyCommand,
  GetPolicyVersionCommand,
  ListEntitiesForPolicyCommand,
  ListPoliciesCommand,
  ListPolicyVersionsCommand,
  type Policy as LivePolicy,
} from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { iam } from '../../aws/services/iam.ts';
import { allFinished } from '../../core/collections.ts';
import type { ManagedPolicy, ManagedPolicyAttribute } from '../../schema/generated/aws-iam.ts';
import { defineProvider } from '../define.ts';
import { compareLists, facetsOf } from '../parts/facets.ts';
import { emptyUnlessGiven } from '../parts/readings.ts';
import { pick, text } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { decoded, deleteClearing, iamArn, PROPAGATION } from './common.ts';
import { attach, claimOf, detach, KINDS, namesByKind, type Place, principalsOf, reportable } from './principals.ts';

const MOST_VERSIONS = 5;

function identify(live: LivePolicy): Physical<ManagedPolicyAttribute> {
  const arn = present(live.Arn, "the policy's ARN");
  const attributes = {
    ...pick(live, ['PolicyId', 'DefaultVersionId', 'AttachmentCount']),
    PolicyArn: arn,
    IsAttachable: live.IsAttachable,
    PermissionsBoundaryUsageCount: live.PermissionsBoundaryUsageCount,
    CreateDate: live.CreateDate?.toISOString(),
    UpdateDate: live.UpdateDate?.toISOString(),
  };
  return { id: arn, ref: arn, attributes };
}

const getPolicy = async (aws: Aws, PolicyArn: string) =>
  (await aws.sendIfExists(iam, new GetPolicyCommand({ PolicyArn })))?.Policy;

const placesOf = (lists: Partial<ManagedPolicy>, arn: string): Place[] =>
  principalsOf(lists).map((principal) => ({ ...principal, policy: arn }));

/** Leaves out uses as a permissions boundary, which must never be taken away: that would widen access. */
function livePlaces(aws: Aws, PolicyArn: string): Promise<Place[]> {
  return aws.all(
    iam,
    (Marker) => new ListEntitiesForPolicyCommand({ PolicyArn, PolicyUsageFilter: 'PermissionsPolicy', Marker }),
    (page) => {
      const Roles = page.PolicyRoles?.flatMap(({ RoleName }) => RoleName ?? []);
      const Users = page.PolicyUsers?.flatMap(({ UserName }) => UserName ?? []);
      const Groups = page.PolicyGroups?.flatMap(({ GroupName }) => GroupName ?? []);
      return [placesOf({ Roles, Users, Groups }, PolicyArn), page.Marker];
    },
  );
}

/** Deletes the oldest versions until `keep` remain. The default version always stays. */
async function pruneVersions(aws: Aws, PolicyArn: string, keep: number) {
  const versions = await aws.all(
    iam,
    (Marker) => new ListPolicyVersionsCommand({ PolicyArn, Marker }),
    (page) => [page.Versions, page.Marker],
  );
  const newestFirst = versions
    .flatMap(({ IsDefaultVersion, VersionId }) => (IsDefaultVersion ? [] : (VersionId ?? [])))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  for (const VersionId of newestFirst.slice(keep - 1)) {
    await aws.sendIfExists(iam, new DeletePolicyVersionCommand({ PolicyArn, VersionId }));
  }
}

const facets = facetsOf<ManagedPolicy>();

const document = facets.together(['PolicyDocument'], async ({ aws, id, properties }) => {
  await pruneVersions(aws, id, MOST_VERSIONS - 1);
  const PolicyDocument = text(properties.PolicyDocument);
  await aws.send(iam, new CreatePolicyVersionCommand({ PolicyArn: id, PolicyDocument, SetAsDefault: true }));
});

const attachments = facets.together(KINDS, async ({ aws, id, previous, properties, heldByAnother }) => {
  const { put, removed } = compareLists(placesOf(previous, id), placesOf(properties, id), claimOf);
  await allFinished(put.map((place) => attach(aws, place)));
  await allFinished(removed.filter((place) => !heldByAnother(claimOf(place))).map((place) => detach(aws, place)));
});

const newAttributes = facets.together(['PolicyDocument', ...KINDS], async ({ aws, id }) => {
  const { Policy } = await aws.send(iam, new GetPolicyCommand({ PolicyArn: id }));
  return { attributes: identify(present(Policy, 'the policy')).attributes };
});

export const managedPolicy = defineProvider<ManagedPolicy, ManagedPolicyAttribute>({
  type: 'AWS::IAM::ManagedPolicy',
  identity: { by: 'name', property: 'ManagedPolicyName', generated: { maxLength: 128 } },
  ref: 'accepted',
  attributes: {
    PolicyArn: { from: 'accepted' },
    PolicyId: { from: 'accepted' },
    CreateDate: { from: 'accepted' },
    IsAttachable: { from: 'accepted' },
    DefaultVersionId: { from: 'ready', changesWith: ['PolicyDocument'] },
    UpdateDate: { from: 'ready', changesWith: ['PolicyDocument'] },
    // Other resources change the counts too, and any update brings that to light.
    AttachmentCount: { from: 'ready', changesWith: 'any' },
    PermissionsBoundaryUsageCount: { from: 'ready', changesWith: 'any' },
  },
  readyAfter: PROPAGATION,
  defaults: { Path: '/', Description: '' },
  reading: { unset: emptyUnlessGiven('Groups', 'Roles', 'Users') },
  createdWith: ['ManagedPolicyName', 'Path', 'Description', 'PolicyDocument'],
  facets: [document, attachments, newAttributes],
  alsoHolds: (properties, id) => placesOf(properties, id).map(claimOf),

  async create({ aws, name, properties }) {
    const { Policy } = await aws.send(
      iam,
      new CreatePolicyCommand({
        ...pick(properties, ['Path', 'Description']),
        PolicyName: name,
        PolicyDocument: text(properties.PolicyDocument),
      }),
    );
    return identify(present(Policy, 'the policy'));
  },

  async read({ aws, id, properties, heldByAnother }) {
    const live = await getPolicy(aws, id);
    if (!live) return undefined;
    const version = new GetPolicyVersionCommand({ PolicyArn: id, VersionId: live.DefaultVersionId });
    const { PolicyVersion } = await aws.send(iam, version);
    return {
      ...identify(live),
      properties: {
        ...namesByKind(reportable(await livePlaces(aws, id), placesOf(properties, id), heldByAnother)),
        ManagedPolicyName: live.PolicyName,
        Path: live.Path,
        Description: live.Description ?? '',
        PolicyDocument: decoded(PolicyVersion?.Document),
      },
    };
  },

  async find(creation) {
    const { aws, name, properties } = creation;
    const live = await getPolicy(aws, iamArn(creation, `policy${properties.Path ?? '/'}${name}`));
    return live && identify(live);
  },

  list: ({ aws }) =>
    aws.all(
      iam,
      (Marker) => new ListPoliciesCommand({ Scope: 'Local', Marker, MaxItems: 1000 }),
      (page) => [page.Policies?.map((live) => identify(live).id), page.Marker],
    ),

  async delete({ aws, id, properties }) {
    const detachFrom = (places: Place[]) => allFinished(places.map((place) => detach(aws, place)));
    await detachFrom(placesOf(properties, id));
    await deleteClearing(aws, new DeletePolicyCommand({ PolicyArn: id }), async () => {
      await detachFrom(await livePlaces(aws, id));
      await pruneVersions(aws, id, 1);
    });
  },
});

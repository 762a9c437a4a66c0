import { createHash } from 'node:crypto';
import {
  CreateLaunchTemplateCommand,
  CreateLaunchTemplateVersionCommand,
  DeleteLaunchTemplateCommand,
  DescribeLaunchTemplatesCommand,
  DescribeLaunchTemplateVersionsCommand,
  type LaunchTemplate as LiveTemplate,
  type RequestLaunchTemplateData,
  RequestLaunchTemplateData$,
  ResponseLaunchTemplateData$,
  type ValidationWarning,
} from '@aws-sdk/client-ec2';
import type { Aws } from '../../../aws/aws.ts';
import { present } from '../../../aws/present.ts';
import { ec2 } from '../../../aws/services/ec2.ts';
import { CrowflyError } from '../../../core/errors.ts';
import type { LaunchTemplate, LaunchTemplateAttribute } from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { fromApi, toApi } from '../../parts/casing.ts';
import { facetsOf } from '../../parts/facets.ts';
import { usersTags } from '../../parts/tags.ts';
import type { Site } from '../../provider.ts';
import { ec2Tags, tagSpecifications } from '../kind.ts';

const VERSIONED = ['LaunchTemplateData', 'VersionDescription'] as const;

function identify({ LaunchTemplateId, LatestVersionNumber, DefaultVersionNumber }: LiveTemplate) {
  const id = present(LaunchTemplateId, "the launch template's id");
  const attributes = {
    LaunchTemplateId: id,
    LatestVersionNumber: String(present(LatestVersionNumber, 'the latest version')),
    DefaultVersionNumber: String(present(DefaultVersionNumber, 'the default version')),
  };
  return { id, ref: id, attributes };
}

const describe = (aws: Aws, selection: DescribeLaunchTemplatesCommand['input']) =>
  aws.all(
    ec2,
    (NextToken) => new DescribeLaunchTemplatesCommand({ ...selection, NextToken }),
    (page) => [page.LaunchTemplates, page.NextToken],
  );

const contentsOf = ({ LaunchTemplateData, VersionDescription }: LaunchTemplate) => ({
  LaunchTemplateData: toApi<RequestLaunchTemplateData>(RequestLaunchTemplateData$, LaunchTemplateData),
  VersionDescription,
});

function ownTags({ TagSpecifications = [] }: Partial<LaunchTemplate>) {
  const stray = TagSpecifications.find(({ ResourceType = 'launch-template' }) => ResourceType !== 'launch-template');
  if (!stray) return { Tags: TagSpecifications.flatMap(({ Tags = [] }) => Tags) };
  throw new CrowflyError({
    code: 'invalid-property',
    summary: `TagSpecifications can tag only the launch template, not the resource type ${stray.ResourceType}`,
    next: 'move the entry to LaunchTemplateData.TagSpecifications.',
  });
}

/** EC2 stores a template that it knows cannot launch. */
function passOn(warning: ValidationWarning | undefined, site: Site): void {
  for (const { Code, Message } of warning?.Errors ?? []) site.warn(`${Message} (${Code})`);
}

const facets = facetsOf<LaunchTemplate>();

/** Whole, because a source version would keep what was removed. The default stays, as in CloudFormation. */
const version = facets.together(VERSIONED, async ({ aws, id, properties, attributes, site }) => {
  const contents = contentsOf(properties);
  // The same change, repeated after a crash, gets the version that it has already made.
  const ClientToken = createHash('sha256')
    .update(JSON.stringify([id, attributes.LatestVersionNumber, contents]))
    .digest('hex');
  const input = { LaunchTemplateId: id, ...contents, ClientToken };
  const { LaunchTemplateVersion, Warning } = await aws.send(ec2, new CreateLaunchTemplateVersionCommand(input));
  passOn(Warning, site);
  const number = present(LaunchTemplateVersion?.VersionNumber, "the version's number");
  return { attributes: { LatestVersionNumber: String(number) } };
});

const tags = facets.together(['TagSpecifications'], (change) =>
  ec2Tags<{ Tags?: unknown }>().apply({
    ...change,
    previous: ownTags(change.previous),
    properties: ownTags(change.properties),
  }),
);

export const launchTemplate = defineProvider<LaunchTemplate, LaunchTemplateAttribute>({
  type: 'AWS::EC2::LaunchTemplate',
  identity: { by: 'name', property: 'LaunchTemplateName', generated: { maxLength: 128 } },
  ref: 'accepted',
  attributes: {
    LaunchTemplateId: { from: 'accepted' },
    LatestVersionNumber: { from: 'accepted', changesWith: VERSIONED },
    DefaultVersionNumber: { from: 'accepted' },
  },
  createdWith: ['LaunchTemplateName', ...VERSIONED, 'TagSpecifications'],
  facets: [tags, version],

  async create({ aws, properties, name, token, ownerTag, site }) {
    const input = {
      LaunchTemplateName: name,
      ...contentsOf(properties),
      ClientToken: token,
      TagSpecifications: tagSpecifications('launch-template', { properties: ownTags(properties), ownerTag }),
    };
    const reply = await aws.send(ec2, new CreateLaunchTemplateCommand(input));
    passOn(reply.Warning, site);
    return identify(present(reply.LaunchTemplate, 'the launch template'));
  },

  async read({ aws, id }) {
    const [live] = await describe(aws, { LaunchTemplateIds: [id] });
    if (!live) return undefined;
    const latest = new DescribeLaunchTemplateVersionsCommand({ LaunchTemplateId: id, Versions: ['$Latest'] });
    const [{ LaunchTemplateData = {}, VersionDescription } = {}] =
      (await aws.sendIfExists(ec2, latest))?.LaunchTemplateVersions ?? [];
    const Tags = usersTags(live.Tags);
    return {
      ...identify(live),
      properties: {
        LaunchTemplateName: live.LaunchTemplateName,
        LaunchTemplateData: fromApi(ResponseLaunchTemplateData$, LaunchTemplateData),
        VersionDescription,
        TagSpecifications: Tags.length > 0 ? [{ ResourceType: 'launch-template', Tags }] : [],
      },
    };
  },

  find: ({ aws, name }) => describe(aws, { LaunchTemplateNames: [name] }).then(([live]) => live && identify(live)),
  list: async ({ aws }) => (await describe(aws, {})).map((live) => identify(live).id),

  async delete({ aws, id }) {
    await aws.sendIfExists(ec2, new DeleteLaunchTemplateCommand({ LaunchTemplateId: id }));
  },
});

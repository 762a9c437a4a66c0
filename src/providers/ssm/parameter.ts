import {
  AddTagsToResourceCommand,
  DeleteParameterCommand,
  DescribeParametersCommand,
  GetParameterCommand,
  ListTagsForResourceCommand,
  type ParameterInlinePolicy,
  type ParameterStringFilter,
  PutParameterCommand,
  type PutParameterCommandInput,
  RemoveTagsFromResourceCommand,
} from '@aws-sdk/client-ssm';
import type { Aws } from '../../aws/aws.ts';
import { ssm } from '../../aws/services/ssm.ts';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { arnOf, type Environment } from '../../core/environment.ts';
import { CrowflyError } from '../../core/errors.ts';
import { sameJson } from '../../core/json.ts';
import type { Parameter, ParameterAttribute } from '../../schema/generated/aws-ssm.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { keysOf, type Loose, loosely, parsed, pick, text, unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagMap, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';

const RESETS = {
  AllowedPattern: '',
  DataType: 'text',
  Description: '',
  Policies: '[{}]',
  // An advanced parameter can never become a standard one again.
  Tier: KEEP,
  Type: KEEP,
  Value: KEEP,
} as const;
const SETTINGS = keysOf(RESETS);
const IMAGE_CHECK_AT_MOST = 2 * MINUTE;

function identify(
  environment: Environment,
  name: string,
  { Type, Value }: Partial<Parameter>,
): Physical<ParameterAttribute> {
  const Arn = arnOf(environment, 'ssm', `parameter/${name.replace(/^\//, '')}`);
  return { id: name, ref: name, attributes: { Arn, Type, Value } };
}

/** SSM accepts any image id, checks it afterwards, and stores nothing if it is wrong. */
const checkedLater = ({ DataType }: Parameter) => DataType === 'aws:ec2:image';

async function put(aws: Aws, input: Loose<PutParameterCommandInput>) {
  if (input.Type === 'SecureString') {
    throw new CrowflyError({
      code: 'invalid-property',
      summary: 'a template cannot make a SecureString parameter',
      detail: "CloudFormation refuses it too: the value would be kept in plain text with the stack's state.",
      next: 'use a Secrets Manager secret, or create the parameter outside the app and refer to it.',
    });
  }
  await aws.send(ssm, new PutParameterCommand(loosely(input)));
}

const getParameter = async (aws: Aws, Name: string) =>
  (await aws.sendIfExists(ssm, new GetParameterCommand({ Name })))?.Parameter;

function describeParameters(aws: Aws, ParameterFilters?: ParameterStringFilter[]) {
  return aws.all(
    ssm,
    (NextToken) => new DescribeParametersCommand({ ParameterFilters, NextToken, MaxResults: 50 }),
    (page) => [page.Parameters, page.NextToken],
  );
}

/** The template's own text where it means the same, so that spacing is not taken for drift. */
function policiesText(live: ParameterInlinePolicy[] = [], written: string | undefined) {
  const policies = live.map(({ PolicyText }) => parsed(PolicyText));
  return sameJson(policies, parsed(written)) ? written : unlessEmpty(policies) && text(policies);
}

const settings = facetsOf<Parameter>().merged(RESETS, async (patch, { aws, id, properties }) => {
  const { Type, Value } = properties;
  await put(aws, { ...pick(properties, SETTINGS), ...patch, Name: id, Overwrite: true });
  return { attributes: { Type, Value }, ready: !checkedLater(properties) };
});

const tagged = (name: string) => ({ ResourceType: 'Parameter', ResourceId: name }) as const;

const tags = tagsFacet<Parameter>({
  add: (Tags, { aws, id }) => aws.send(ssm, new AddTagsToResourceCommand({ ...tagged(id), Tags })),
  remove: (TagKeys, { aws, id }) => aws.send(ssm, new RemoveTagsFromResourceCommand({ ...tagged(id), TagKeys })),
});

export const parameter = defineProvider<Parameter, ParameterAttribute>({
  type: 'AWS::SSM::Parameter',
  identity: {
    by: 'name',
    property: 'Name',
    // SSM refuses a name that starts with "aws" or "ssm", as a stack's might. Its ARN may have 1,011 characters.
    generated: { maxLength: 900, stem: (_, logicalId) => ['CFN', logicalId] },
  },
  ref: 'ready',
  attributes: {
    Arn: { from: 'accepted' },
    Type: { from: 'ready', changesWith: ['Type'] },
    Value: { from: 'ready', changesWith: ['Value'] },
  },
  createdWith: ['Name', 'Tags', ...SETTINGS],
  facets: [settings, tags],

  async create({ aws, environment, name, properties }) {
    await put(aws, { ...pick(properties, SETTINGS), Name: name, Tags: unlessEmpty(tagList(properties.Tags)) });
    return { ...identify(environment, name, properties), ready: !checkedLater(properties) };
  },

  async settle({ aws, id, properties }) {
    if (!checkedLater(properties)) return;
    const deadline = aws.clock.now() + IMAGE_CHECK_AT_MOST;
    await aws.until({ waitingFor: 'SSM to check the image id', expected: 2 * SECOND }, async () => {
      if ((await getParameter(aws, id))?.Value === properties.Value) return true;
      if (aws.clock.now() < deadline) return false;
      throw new CrowflyError({
        code: 'invalid-property',
        summary: `SSM has not accepted "${properties.Value}" as the id of an image`,
        next: `check that the image exists in ${aws.region}, and that the deploying identity may call ec2:DescribeImages.`,
      });
    });
  },

  async read({ aws, environment, id, properties }) {
    const live = await getParameter(aws, id);
    if (!live) return undefined;
    const [details = {}] = await describeParameters(aws, [{ Key: 'Name', Option: 'Equals', Values: [id] }]);
    const { TagList } = await aws.send(ssm, new ListTagsForResourceCommand(tagged(id)));
    return {
      ...identify(environment, id, live),
      properties: {
        ...pick(live, ['Type', 'Value', 'DataType']),
        ...pick(details, ['AllowedPattern', 'Description']),
        Name: id,
        // Intelligent-Tiering is a way to choose a tier, and either choice fulfils it.
        Tier: properties.Tier === 'Intelligent-Tiering' ? properties.Tier : details.Tier,
        Policies: policiesText(details.Policies, properties.Policies),
        Tags: tagMap(usersTags(TagList)),
      },
    };
  },

  async find({ aws, environment, name }) {
    const live = await getParameter(aws, name);
    return live && identify(environment, name, live);
  },

  list: async ({ aws }) => (await describeParameters(aws)).flatMap(({ Name }) => Name ?? []),

  async delete({ aws, id }) {
    await aws.sendIfExists(ssm, new DeleteParameterCommand({ Name: id }));
  },
});

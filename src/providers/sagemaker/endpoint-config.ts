import {
  AddTagsCommand,
  CreateEndpointConfigCommand,
  CreateEndpointConfigInput$,
  DeleteEndpointConfigCommand,
  DeleteTagsCommand,
  DescribeEndpointConfigCommand,
  DescribeEndpointConfigOutput$,
  ListEndpointConfigsCommand,
  ListTagsCommand,
} from '@aws-sdk/client-sagemaker';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { sageMaker } from '../../aws/services/sagemaker.ts';
import type { EndpointConfig, EndpointConfigAttribute } from '../../schema/generated/aws-sagemaker.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { pick, text, unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';

const SETTINGS = [
  'AsyncInferenceConfig',
  'CrossRegionTrafficConfig',
  'DataCaptureConfig',
  'EnableNetworkIsolation',
  'EndpointConfigName',
  'ExecutionRoleArn',
  'ExplainerConfig',
  'KmsKeyId',
  'MetricsConfig',
  'ProductionVariants',
  'ShadowProductionVariants',
  'VpcConfig',
] as const;

function identify(EndpointConfigName: string, arn: string | undefined): Physical<EndpointConfigAttribute> {
  const EndpointConfigArn = present(arn, "the endpoint configuration's ARN");
  return { id: EndpointConfigArn, ref: EndpointConfigArn, attributes: { EndpointConfigArn, EndpointConfigName } };
}

/** The ARN may hold the name in lower case. */
const nameOf = ({ id, attributes }: Physical) => text(attributes.EndpointConfigName ?? id.slice(id.indexOf('/') + 1));

const ifExists = <T>(call: Promise<T>) => tolerating(call, 'ValidationException', /Could not find endpoint config/);

const describe = (aws: Aws, EndpointConfigName: string) =>
  ifExists(aws.send(sageMaker, new DescribeEndpointConfigCommand({ EndpointConfigName })));

const tags = tagsFacet<EndpointConfig>({
  add: (Tags, { aws, id }) => aws.send(sageMaker, new AddTagsCommand({ ResourceArn: id, Tags })),
  remove: (TagKeys, { aws, id }) => aws.send(sageMaker, new DeleteTagsCommand({ ResourceArn: id, TagKeys })),
});

export const endpointConfig = defineProvider<EndpointConfig, EndpointConfigAttribute>({
  type: 'AWS::SageMaker::EndpointConfig',
  identity: {
    by: 'name',
    property: 'EndpointConfigName',
    generated: { maxLength: 63, stem: (_, logicalId) => [logicalId] },
  },
  ref: 'accepted',
  attributes: { EndpointConfigArn: { from: 'accepted' }, EndpointConfigName: { from: 'accepted' } },
  createdWith: [...SETTINGS, 'Tags'],
  facets: [tags],

  async create({ aws, name, properties }) {
    const request = { ...properties, EndpointConfigName: name, Tags: unlessEmpty(tagList(properties.Tags)) };
    const made = await aws.send(sageMaker, new CreateEndpointConfigCommand(toApi(CreateEndpointConfigInput$, request)));
    return identify(name, made.EndpointConfigArn);
  },

  async read(resource) {
    const { aws, id } = resource;
    const live = await describe(aws, nameOf(resource));
    if (!live) return undefined;
    const liveTags = await aws.all(
      sageMaker,
      (NextToken) => new ListTagsCommand({ ResourceArn: id, NextToken }),
      (page) => [page.Tags, page.NextToken],
    );
    const settings = fromApi<EndpointConfig>(DescribeEndpointConfigOutput$, pick(live, SETTINGS));
    return { ...identify(nameOf(resource), id), properties: { ...settings, Tags: usersTags(liveTags) } };
  },

  async find({ aws, name }) {
    const live = await describe(aws, name);
    return live && identify(name, live.EndpointConfigArn);
  },

  list: ({ aws }) =>
    aws.all(
      sageMaker,
      (NextToken) => new ListEndpointConfigsCommand({ NextToken, MaxResults: 100 }),
      (page) => [page.EndpointConfigs?.flatMap(({ EndpointConfigArn }) => EndpointConfigArn ?? []), page.NextToken],
    ),

  async delete(resource) {
    const command = new DeleteEndpointConfigCommand({ EndpointConfigName: nameOf(resource) });
    await ifExists(resource.aws.send(sageMaker, command));
  },
});

import {
  CreateFunctionUrlConfigCommand,
  DeleteFunctionUrlConfigCommand,
  GetFunctionUrlConfigCommand,
  ListFunctionUrlConfigsCommand,
  UpdateFunctionUrlConfigCommand,
} from '@aws-sdk/client-lambda';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { lambda } from '../../aws/services/lambda.ts';
import type { Url, UrlAttribute } from '../../schema/generated/aws-lambda.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { loosely, pick } from '../parts/shapes.ts';
import type { Creation, Physical } from '../provider.ts';
import { acrossFunctions, asWritten, functionArn, splitArn } from './functions.ts';

const SETTINGS = ['AuthType', 'Cors', 'InvokeMode'] as const;

const lookUp = (aws: Aws, arn: string) => aws.sendIfExists(lambda, new GetFunctionUrlConfigCommand(splitArn(arn)));

function targetOf({ environment, properties: { TargetFunctionArn, Qualifier } }: Creation<Url>): string {
  const arn = functionArn(environment, TargetFunctionArn);
  return Qualifier && Qualifier !== splitArn(arn).Qualifier ? `${arn}:${Qualifier}` : arn;
}

function identify(arn: string, { FunctionUrl }: { FunctionUrl?: string }): Physical<UrlAttribute> {
  return { id: arn, ref: arn, attributes: { FunctionArn: arn, FunctionUrl: present(FunctionUrl, 'a function URL') } };
}

const settings = facetsOf<Url>().merged(
  { AuthType: KEEP, Cors: {}, InvokeMode: 'BUFFERED' },
  async (patch, { aws, id }) => {
    await aws.send(lambda, new UpdateFunctionUrlConfigCommand(loosely({ ...splitArn(id), ...patch })));
  },
);

export const url = defineProvider<Url, UrlAttribute>({
  type: 'AWS::Lambda::Url',
  identity: { by: 'place', within: ['TargetFunctionArn'] },
  ref: 'accepted',
  attributes: { FunctionArn: { from: 'accepted' }, FunctionUrl: { from: 'accepted' } },
  createdWith: ['TargetFunctionArn', 'Qualifier', ...SETTINGS],
  facets: [settings],

  async create(creation) {
    const arn = targetOf(creation);
    const input = { ...splitArn(arn), ...pick(creation.properties, SETTINGS) };
    return identify(arn, await creation.aws.send(lambda, new CreateFunctionUrlConfigCommand(loosely(input))));
  },

  async read({ aws, environment, id, properties }) {
    const live = await lookUp(aws, id);
    if (!live) return undefined;
    const { FunctionName, Qualifier } = splitArn(id);
    const target = properties.Qualifier ? FunctionName : id;
    const TargetFunctionArn = asWritten(environment, target, properties.TargetFunctionArn);
    return { ...identify(id, live), properties: { ...pick(live, SETTINGS), TargetFunctionArn, Qualifier } };
  },

  async find(creation) {
    const arn = targetOf(creation);
    const live = await lookUp(creation.aws, arn);
    return live && identify(arn, live);
  },

  list: ({ aws }) =>
    acrossFunctions(aws, async (FunctionName) => {
      const urls = await aws.all(
        lambda,
        (Marker) => new ListFunctionUrlConfigsCommand({ FunctionName, Marker }),
        (page) => [page.FunctionUrlConfigs, page.NextMarker],
      );
      return urls.flatMap(({ FunctionArn }) => FunctionArn ?? []);
    }),

  async delete({ aws, id }) {
    await aws.sendIfExists(lambda, new DeleteFunctionUrlConfigCommand(splitArn(id)));
  },
});

import {
  DeleteFunctionEventInvokeConfigCommand,
  GetFunctionEventInvokeConfigCommand,
  ListFunctionEventInvokeConfigsCommand,
  PutFunctionEventInvokeConfigCommand,
} from '@aws-sdk/client-lambda';
import type { Aws } from '../../aws/aws.ts';
import { lambda, parseFunction } from '../../aws/services/lambda.ts';
import type { EventInvokeConfig, EventInvokeConfigAttribute } from '../../schema/generated/aws-lambda.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { acrossFunctions, LATEST } from './functions.ts';

type Address = Pick<EventInvokeConfig, 'FunctionName' | 'Qualifier'>;

const ADDRESS = ['FunctionName', 'Qualifier'] as const;
const SETTINGS = ['DestinationConfig', 'MaximumEventAgeInSeconds', 'MaximumRetryAttempts'] as const;

const nameOf = (reference: string) => parseFunction(reference)?.name ?? reference;

function identify({ FunctionName, Qualifier }: Address): Physical<EventInvokeConfigAttribute> {
  const id = `${nameOf(FunctionName)}|${Qualifier}`;
  return { id, ref: id, attributes: {} };
}

function addressOf(id: string): Address {
  const [FunctionName = id, Qualifier = LATEST] = id.split('|');
  return { FunctionName, Qualifier };
}

const lookUp = (aws: Aws, address: Address) =>
  aws.sendIfExists(lambda, new GetFunctionEventInvokeConfigCommand(address));

/** A put erases whatever it is not given. */
async function put(aws: Aws, properties: EventInvokeConfig) {
  await aws.send(lambda, new PutFunctionEventInvokeConfigCommand(pick(properties, [...ADDRESS, ...SETTINGS])));
}

/** Lambda shows a destination that is not set as an empty object. */
const destination = ({ Destination }: { Destination?: string } = {}) => (Destination ? { Destination } : undefined);

export const eventInvokeConfig = defineProvider<EventInvokeConfig, EventInvokeConfigAttribute>({
  type: 'AWS::Lambda::EventInvokeConfig',
  identity: { by: 'place', within: ['FunctionName'] },
  ref: 'accepted',
  attributes: {},
  // Lambda tries the function's role on each destination, so the role's policies must come first.
  runsCode: 'at-once',
  createdWith: [...ADDRESS, ...SETTINGS],
  facets: [facetsOf<EventInvokeConfig>().together(SETTINGS, ({ aws, properties }) => put(aws, properties))],

  async create({ aws, properties }) {
    await put(aws, properties);
    return identify(properties);
  },

  async read({ aws, id, properties }) {
    const address = addressOf(id);
    const live = await lookUp(aws, address);
    if (!live) return undefined;
    const [OnSuccess, OnFailure] = [live.DestinationConfig?.OnSuccess, live.DestinationConfig?.OnFailure].map(
      destination,
    );
    return {
      ...identify(address),
      properties: {
        ...address,
        ...pick(properties, ['FunctionName']),
        ...pick(live, ['MaximumEventAgeInSeconds', 'MaximumRetryAttempts']),
        DestinationConfig: (OnSuccess ?? OnFailure) && { OnSuccess, OnFailure },
      },
    };
  },

  find: async ({ aws, properties }) => (await lookUp(aws, pick(properties, ADDRESS))) && identify(properties),

  list: ({ aws }) =>
    acrossFunctions(aws, async (FunctionName) => {
      const configurations = await aws.all(
        lambda,
        (Marker) => new ListFunctionEventInvokeConfigsCommand({ FunctionName, Marker }),
        (page) => [page.FunctionEventInvokeConfigs, page.NextMarker],
      );
      return configurations.map(
        ({ FunctionArn = '' }) =>
          identify({ FunctionName, Qualifier: parseFunction(FunctionArn)?.qualifier ?? LATEST }).id,
      );
    }),

  async delete({ aws, id }) {
    await aws.sendIfExists(lambda, new DeleteFunctionEventInvokeConfigCommand(addressOf(id)));
  },
});

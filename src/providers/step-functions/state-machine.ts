import {
  CreateStateMachineCommand,
  type CreateStateMachineInput,
  CreateStateMachineInput$,
  DeleteStateMachineCommand,
  DescribeStateMachineCommand,
  DescribeStateMachineOutput$,
  type IncludedData,
  ListStateMachinesCommand,
  UpdateStateMachineCommand,
  type UpdateStateMachineInput,
  UpdateStateMachineInput$,
} from '@aws-sdk/client-sfn';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { stepFunctions } from '../../aws/services/step-functions.ts';
import { SECOND } from '../../core/clock.ts';
import { arnOf } from '../../core/environment.ts';
import type { StateMachine, StateMachineAttribute } from '../../schema/generated/aws-stepfunctions.ts';
import { changed, defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { facetsOf } from '../parts/facets.ts';
import { keysOf, pick } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { DEFINING, definitionOf, liveDefinition } from './definition.ts';
import { apiTags, liveTags, tagsByArn } from './tags.ts';

const RESETS = {
  EncryptionConfiguration: { Type: 'AWS_OWNED_KEY' },
  LoggingConfiguration: { Level: 'OFF', IncludeExecutionData: false },
  TracingConfiguration: { Enabled: false },
};
const SETTINGS = keysOf(RESETS);
const REVISED_BY = [...DEFINING, 'RoleArn', ...SETTINGS] as const;

/** What stands for the revision of a machine that has never been updated. */
const FIRST_REVISION = 'INITIAL';

const nameIn = (arn: string) => arn.slice(arn.lastIndexOf(':') + 1);

function identify(arn: string, revision = FIRST_REVISION): Physical<StateMachineAttribute> {
  return { id: arn, ref: arn, attributes: { Arn: arn, Name: nameIn(arn), StateMachineRevisionId: revision } };
}

/** Only the metadata can be read without the right to use the machine's key. */
const describe = (aws: Aws, stateMachineArn: string, includedData: IncludedData) =>
  aws.sendIfExists(stepFunctions, new DescribeStateMachineCommand({ stateMachineArn, includedData }));

const revision = facetsOf<StateMachine>().together(REVISED_BY, async (change) => {
  const { aws, id, properties } = change;
  const edited = SETTINGS.filter((name) => changed(change, name));
  const input = toApi<UpdateStateMachineInput>(UpdateStateMachineInput$, {
    ...pick(RESETS, edited),
    ...pick(properties, edited),
    stateMachineArn: id,
    // An update must have a role or a definition.
    roleArn: properties.RoleArn,
    definition: changed(change, ...DEFINING) ? await definitionOf(aws, properties) : undefined,
  });
  const { revisionId } = await aws.send(stepFunctions, new UpdateStateMachineCommand(input));
  return { attributes: identify(id, revisionId).attributes };
});

export const stateMachine = defineProvider<StateMachine, StateMachineAttribute>({
  type: 'AWS::StepFunctions::StateMachine',
  identity: { by: 'name', property: 'StateMachineName', generated: { maxLength: 80 } },
  ref: 'accepted',
  attributes: {
    Arn: { from: 'accepted' },
    Name: { from: 'accepted' },
    StateMachineRevisionId: { from: 'accepted', changesWith: REVISED_BY },
  },
  defaults: { StateMachineType: 'STANDARD' },
  createdWith: ['StateMachineName', 'StateMachineType', 'Tags', ...REVISED_BY],
  facets: [revision, tagsByArn()],

  async create({ aws, name, properties }) {
    const input = toApi<CreateStateMachineInput>(CreateStateMachineInput$, {
      ...pick(properties, ['RoleArn', ...SETTINGS]),
      name,
      type: properties.StateMachineType,
      definition: await definitionOf(aws, properties),
      tags: apiTags(properties.Tags),
    });
    const { stateMachineArn } = await aws.send(stepFunctions, new CreateStateMachineCommand(input));
    return identify(present(stateMachineArn, "the state machine's ARN"));
  },

  async read({ aws, id, properties: declared }) {
    const live = await describe(aws, id, 'ALL_DATA');
    if (!live || live.status === 'DELETING') return undefined;
    const properties = {
      ...pick(fromApi<StateMachine>(DescribeStateMachineOutput$, live), ['RoleArn', ...SETTINGS]),
      ...(await liveDefinition(aws, declared, live.definition)),
      StateMachineName: live.name,
      StateMachineType: live.type,
      Tags: await liveTags(aws, id),
    };
    return { ...identify(id, live.revisionId), properties };
  },

  async find({ aws, environment, name }) {
    const arn = arnOf(environment, 'states', `stateMachine:${name}`);
    const live = await describe(aws, arn, 'METADATA_ONLY');
    return live && live.status !== 'DELETING' ? identify(arn, live.revisionId) : undefined;
  },

  list: ({ aws }) =>
    aws.all(
      stepFunctions,
      (nextToken) => new ListStateMachinesCommand({ nextToken }),
      (page) => [page.stateMachines?.flatMap(({ stateMachineArn }) => stateMachineArn ?? []), page.nextToken],
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(stepFunctions, new DeleteStateMachineCommand({ stateMachineArn: id }));
    const wait = { waitingFor: 'the state machine and its executions to end', expected: 25 * SECOND };
    await aws.until(wait, async () => !(await describe(aws, id, 'METADATA_ONLY')));
  },
});

import {
  CreateActivityCommand,
  type CreateActivityInput,
  CreateActivityInput$,
  DeleteActivityCommand,
  DescribeActivityCommand,
  DescribeActivityOutput$,
  ListActivitiesCommand,
} from '@aws-sdk/client-sfn';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { stepFunctions } from '../../aws/services/step-functions.ts';
import { arnOf } from '../../core/environment.ts';
import type { Activity, ActivityAttribute } from '../../schema/generated/aws-stepfunctions.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { pick } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { apiTags, liveTags, tagsByArn } from './tags.ts';

function identify(arn: string): Physical<ActivityAttribute> {
  return { id: arn, ref: arn, attributes: { Arn: arn, Name: arn.slice(arn.lastIndexOf(':') + 1) } };
}

const describe = (aws: Aws, activityArn: string) =>
  aws.sendIfExists(stepFunctions, new DescribeActivityCommand({ activityArn }));

export const activity = defineProvider<Activity, ActivityAttribute>({
  type: 'AWS::StepFunctions::Activity',
  identity: { by: 'name', property: 'Name' },
  ref: 'accepted',
  attributes: { Arn: { from: 'accepted' }, Name: { from: 'accepted' } },
  createdWith: ['Name', 'EncryptionConfiguration', 'Tags'],
  facets: [tagsByArn()],

  async create({ aws, properties }) {
    const input = toApi<CreateActivityInput>(CreateActivityInput$, { ...properties, Tags: apiTags(properties.Tags) });
    const { activityArn } = await aws.send(stepFunctions, new CreateActivityCommand(input));
    return identify(present(activityArn, "the activity's ARN"));
  },

  async read({ aws, id }) {
    const live = await describe(aws, id);
    if (!live) return undefined;
    const settings = pick(fromApi<Activity>(DescribeActivityOutput$, live), ['Name', 'EncryptionConfiguration']);
    return { ...identify(id), properties: { ...settings, Tags: await liveTags(aws, id) } };
  },

  async find({ aws, environment, name }) {
    const arn = arnOf(environment, 'states', `activity:${name}`);
    return (await describe(aws, arn)) && identify(arn);
  },

  list: ({ aws }) =>
    aws.all(
      stepFunctions,
      (nextToken) => new ListActivitiesCommand({ nextToken }),
      (page) => [page.activities?.flatMap(({ activityArn }) => activityArn ?? []), page.nextToken],
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(stepFunctions, new DeleteActivityCommand({ activityArn: id }));
  },
});

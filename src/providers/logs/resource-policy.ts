import {
  DeleteResourcePolicyCommand,
  DescribeResourcePoliciesCommand,
  PutResourcePolicyCommand,
} from '@aws-sdk/client-cloudwatch-logs';
import type { Aws } from '../../aws/aws.ts';
import { logs } from '../../aws/services/logs.ts';
import type { ResourcePolicy, ResourcePolicyAttribute } from '../../schema/generated/aws-logs.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { explaining } from '../parts/refusals.ts';
import { parsed, text } from '../parts/shapes.ts';

const identify = (id: string) => ({ id, ref: id, attributes: {} });

const policies = (aws: Aws) =>
  aws.all(
    logs,
    (nextToken) => new DescribeResourcePoliciesCommand({ nextToken }),
    (page) => [page.resourcePolicies, page.nextToken],
  );

const lookUp = async (aws: Aws, name: string) => (await policies(aws)).find(({ policyName }) => policyName === name);

async function put(aws: Aws, { PolicyName, PolicyDocument }: ResourcePolicy) {
  await explaining(
    aws.send(logs, new PutResourcePolicyCommand({ policyName: PolicyName, policyDocument: text(PolicyDocument) })),
    { code: 'LimitExceededException' },
    {
      code: 'aws-refused',
      summary: `CloudWatch Logs has no room for the resource policy "${PolicyName}"`,
      next: 'an account can have 10 in a region: delete or merge some, then deploy again.',
    },
  );
}

export const resourcePolicy = defineProvider<ResourcePolicy, ResourcePolicyAttribute>({
  type: 'AWS::Logs::ResourcePolicy',
  identity: { by: 'name', property: 'PolicyName' },
  ref: 'accepted',
  attributes: {},
  createdWith: ['PolicyName', 'PolicyDocument'],
  facets: [facetsOf<ResourcePolicy>().together(['PolicyDocument'], ({ aws, properties }) => put(aws, properties))],

  async create({ aws, name, properties }) {
    await put(aws, properties);
    return identify(name);
  },

  async read({ aws, id, properties: declared }) {
    const live = await lookUp(aws, id);
    if (!live) return undefined;
    const PolicyDocument =
      typeof declared.PolicyDocument === 'object' ? parsed(live.policyDocument) : live.policyDocument;
    return { ...identify(id), properties: { PolicyName: id, PolicyDocument } };
  },

  find: async ({ aws, name }) => (await lookUp(aws, name)) && identify(name),

  list: async ({ aws }) => (await policies(aws)).flatMap(({ policyName }) => policyName ?? []),

  async delete({ aws, id }) {
    await aws.sendIfExists(logs, new DeleteResourcePolicyCommand({ policyName: id }));
  },
});

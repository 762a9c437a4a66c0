import {
  CreateFlowLogsCommand,
  type CreateFlowLogsCommandInput,
  DeleteFlowLogsCommand,
  DescribeFlowLogsCommand,
} from '@aws-sdk/client-ec2';
import { present } from '../../../aws/present.ts';
import { ec2 } from '../../../aws/services/ec2.ts';
import type { FlowLog, FlowLogAttribute } from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { loosely, pick } from '../../parts/shapes.ts';
import { usersTags } from '../../parts/tags.ts';
import { ec2Tags, Kind, tagSpecifications } from '../kind.ts';
import { checkBatch } from './unsuccessful.ts';

const SETTINGS = [
  'TrafficType',
  'LogDestinationType',
  'LogDestination',
  'LogGroupName',
  'LogFormat',
  'DeliverLogsPermissionArn',
  'DeliverCrossAccountRole',
  'MaxAggregationInterval',
  'DestinationOptions',
] as const;

const flowLogs = new Kind({
  idFilter: 'flow-log-id',
  command: (Filter, NextToken) => new DescribeFlowLogsCommand({ Filter, NextToken }),
  items: (page) => page.FlowLogs,
  idOf: (item) => item.FlowLogId,
});

const identify = (id: string) => ({ id, ref: id, attributes: { Id: id } });

export const flowLog = defineProvider<FlowLog, FlowLogAttribute>({
  type: 'AWS::EC2::FlowLog',
  identity: { by: 'assignment', repeats: 'with-token' },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  viaCloudControl: ['TagFieldSpecifications'],
  defaults: { LogDestinationType: 'cloud-watch-logs', MaxAggregationInterval: 600 },
  // EC2 refuses a second log of the same traffic to the same place.
  deleteFirstWhenSame: ['ResourceId', 'TrafficType', 'LogGroupName', 'LogDestination'],
  reading: { unread: ['ResourceType'] },
  createdWith: [...SETTINGS, 'ResourceId', 'ResourceType', 'Tags'],
  facets: [ec2Tags()],

  async create(creation) {
    const { aws, properties, token } = creation;
    const input = loosely<CreateFlowLogsCommandInput>({
      ...pick(properties, [...SETTINGS, 'ResourceType']),
      ResourceIds: [properties.ResourceId],
      ClientToken: token,
      TagSpecifications: tagSpecifications('vpc-flow-log', creation),
    });
    const reply = await aws.send(ec2, new CreateFlowLogsCommand(input));
    checkBatch('CreateFlowLogs', reply);
    return identify(present(reply.FlowLogIds?.[0], "the flow log's id"));
  },

  async read({ aws, id }) {
    const live = await flowLogs.live(aws, id);
    if (!live) return undefined;
    const settings = pick(live, [...SETTINGS, 'ResourceId']) as Partial<FlowLog>;
    return { ...identify(id), properties: { ...settings, Tags: usersTags(live.Tags) } };
  },

  find: (creation) => flowLogs.owned(creation).then((live) => live && identify(flowLogs.idOf(live))),
  list: flowLogs.list,

  async delete({ aws, id }) {
    const reply = await aws.sendIfExists(ec2, new DeleteFlowLogsCommand({ FlowLogIds: [id] }));
    checkBatch('DeleteFlowLogs', reply, { mayBeGone: true });
  },
});

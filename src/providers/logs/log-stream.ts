import {
  CreateLogStreamCommand,
  DeleteLogStreamCommand,
  DescribeLogStreamsCommand,
} from '@aws-sdk/client-cloudwatch-logs';
import type { Aws } from '../../aws/aws.ts';
import { logs } from '../../aws/services/logs.ts';
import type { LogStream, LogStreamAttribute } from '../../schema/generated/aws-logs.ts';
import { defineProvider } from '../define.ts';
import { groupFirst, type Member } from './address.ts';
import { idsInEveryGroup } from './listings.ts';

async function lookUp(aws: Aws, stream: Member) {
  const { logGroupName, name } = stream;
  // The answer is sorted by name, so the stream itself comes before all that its name is a prefix of.
  const page = await aws.sendIfExists(logs, new DescribeLogStreamsCommand({ logGroupName, logStreamNamePrefix: name }));
  return page?.logStreams?.some(({ logStreamName }) => logStreamName === name)
    ? groupFirst.identify(stream)
    : undefined;
}

export const logStream = defineProvider<LogStream, LogStreamAttribute>({
  type: 'AWS::Logs::LogStream',
  identity: { by: 'name', property: 'LogStreamName', generated: { maxLength: 512 }, within: ['LogGroupName'] },
  ref: 'accepted',
  attributes: {},
  createdWith: ['LogGroupName', 'LogStreamName'],
  facets: [],

  async create({ aws, name, properties: { LogGroupName: logGroupName } }) {
    await aws.send(logs, new CreateLogStreamCommand({ logGroupName, logStreamName: name }));
    return groupFirst.identify({ logGroupName, name });
  },

  async read({ aws, id }) {
    const stream = groupFirst.parse(id);
    const found = await lookUp(aws, stream);
    return found && { ...found, properties: { LogGroupName: stream.logGroupName, LogStreamName: stream.name } };
  },

  find: ({ aws, name, properties }) => lookUp(aws, { logGroupName: properties.LogGroupName, name }),

  list: ({ aws }) =>
    idsInEveryGroup(aws, groupFirst, (logGroupName) =>
      aws.all(
        logs,
        (nextToken) => new DescribeLogStreamsCommand({ logGroupName, nextToken }),
        (page) => [page.logStreams?.flatMap(({ logStreamName }) => logStreamName ?? []), page.nextToken],
      ),
    ),

  async delete({ aws, id }) {
    const { logGroupName, name } = groupFirst.parse(id);
    await aws.sendIfExists(logs, new DeleteLogStreamCommand({ logGroupName, logStreamName: name }));
  },
});

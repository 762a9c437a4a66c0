import { AddPermissionCommand, GetPolicyCommand, RemovePermissionCommand } from '@aws-sdk/client-lambda';
import type { Aws } from '../../aws/aws.ts';
import { lambda } from '../../aws/services/lambda.ts';
import { allFinished } from '../../core/collections.ts';
import type { Permission, PermissionAttribute } from '../../schema/generated/aws-lambda.ts';
import { defineProvider } from '../define.ts';
import { loosely } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { acrossFunctions, aliasArns, asWritten, functionArn, versionArns } from './functions.ts';

interface Statement {
  readonly Sid: string;
  readonly Action: string;
  readonly Principal: string | { readonly Service?: string; readonly AWS?: string };
  readonly Condition?: Record<string, Record<string, string> | undefined>;
}

function identify(arn: string, statementId: string): Physical<PermissionAttribute> {
  return { id: `${arn}|${statementId}`, ref: statementId, attributes: { Id: statementId } };
}

function locate(id: string) {
  const bar = id.indexOf('|');
  return { FunctionName: id.slice(0, bar), StatementId: id.slice(bar + 1) };
}

/** A function, each of its versions and each of its aliases has a policy of its own. */
async function statementsOf(aws: Aws, FunctionName: string): Promise<Statement[]> {
  const found = await aws.sendIfExists(lambda, new GetPolicyCommand({ FunctionName }));
  return found?.Policy ? (JSON.parse(found.Policy) as { Statement: Statement[] }).Statement : [];
}

const statementOf = async (aws: Aws, arn: string, statementId: string) =>
  (await statementsOf(aws, arn)).find(({ Sid }) => Sid === statementId);

function principalOf({ Principal }: Statement, written: string | undefined) {
  const live = typeof Principal === 'string' ? Principal : (Principal.Service ?? Principal.AWS);
  // Lambda stores an account's number as the ARN of its root.
  return live?.endsWith(`:iam::${written}:root`) ? written : live;
}

function conditionsOf({ Condition: { ArnLike, Bool, StringEquals } = {} }: Statement): Partial<Permission> {
  const viaUrl = Bool?.['lambda:InvokedViaFunctionUrl'];
  return {
    EventSourceToken: StringEquals?.['lambda:EventSourceToken'],
    FunctionUrlAuthType: StringEquals?.['lambda:FunctionUrlAuthType'],
    InvokedViaFunctionUrl: viaUrl === 'true',
    PrincipalOrgID: StringEquals?.['aws:PrincipalOrgID'],
    SourceAccount: StringEquals?.['AWS:SourceAccount'],
    SourceArn: ArnLike?.['AWS:SourceArn'],
  };
}

export const permission = defineProvider<Permission, PermissionAttribute>({
  type: 'AWS::Lambda::Permission',
  // Every statement gets a new id, so a replacement stands beside the old one until that is removed.
  identity: { by: 'assignment', repeats: 'safely', generated: { maxLength: 100 } },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  sensitive: ['EventSourceToken'],
  createdWith: [
    'Action',
    'EventSourceToken',
    'FunctionName',
    'FunctionUrlAuthType',
    'InvokedViaFunctionUrl',
    'Principal',
    'PrincipalOrgID',
    'SourceAccount',
    'SourceArn',
  ],
  facets: [],

  async create({ aws, environment, name, properties }) {
    const arn = functionArn(environment, properties.FunctionName);
    await aws.send(lambda, new AddPermissionCommand(loosely({ ...properties, StatementId: name })));
    return { ...identify(arn, name), ready: true };
  },

  async read({ aws, environment, id, properties }) {
    const { FunctionName, StatementId } = locate(id);
    const statement = await statementOf(aws, FunctionName, StatementId);
    if (!statement) return undefined;
    return {
      ...identify(FunctionName, StatementId),
      properties: {
        FunctionName: asWritten(environment, FunctionName, properties.FunctionName),
        Action: statement.Action,
        Principal: principalOf(statement, properties.Principal),
        ...conditionsOf(statement),
      },
    };
  },

  async find({ aws, environment, name, properties }) {
    const arn = functionArn(environment, properties.FunctionName);
    return (await statementOf(aws, arn, name)) && identify(arn, name);
  },

  list: ({ aws, environment }) =>
    acrossFunctions(aws, async (name) => {
      const qualified = await allFinished([versionArns(aws, name), aliasArns(aws, name)]);
      const ids = [functionArn(environment, name), ...qualified.flat()].map(async (arn) =>
        (await statementsOf(aws, arn)).map(({ Sid }) => identify(arn, Sid).id),
      );
      return (await allFinished(ids)).flat();
    }),

  async delete({ aws, id }) {
    await aws.sendIfExists(lambda, new RemovePermissionCommand(locate(id)));
  },
});

// Policies and URLs. Lambda has one of each for a function and for each qualifier; moto has one for them all.
import { randomBytes } from 'node:crypto';
import type * as Lambda from '@aws-sdk/client-lambda';
import type { GapCall } from '../gap.ts';
import { conflict, invalid, type Named, notFound, type Targets } from './targets.ts';

function principalOf(principal = '', partition = 'aws') {
  if (principal === '*') return principal;
  if (/^\d{12}$/.test(principal)) return { AWS: `arn:${partition}:iam::${principal}:root` };
  return principal.startsWith('arn:') ? { AWS: principal } : { Service: principal };
}

/** The entries that have a value, or undefined if there are none. */
function given(members: Record<string, unknown>) {
  const entries = Object.entries(members).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function statementOf(input: Lambda.AddPermissionRequest, Resource: string) {
  const StringEquals = given({
    'AWS:SourceAccount': input.SourceAccount,
    'aws:PrincipalOrgID': input.PrincipalOrgID,
    'lambda:EventSourceToken': input.EventSourceToken,
    'lambda:FunctionUrlAuthType': input.FunctionUrlAuthType,
  });
  const ArnLike = given({ 'AWS:SourceArn': input.SourceArn });
  const Bool = given({ 'lambda:InvokedViaFunctionUrl': input.InvokedViaFunctionUrl?.toString() });
  return {
    Sid: input.StatementId,
    Effect: 'Allow',
    Principal: principalOf(input.Principal, Resource.split(':')[1]),
    Action: input.Action,
    Resource,
    Condition: given({ StringEquals, ArnLike, Bool }),
  };
}

export function policyFixes(targets: Targets) {
  return {
    async AddPermission(call: GapCall<Lambda.AddPermissionRequest>) {
      const target = await targets.named(call);
      const statement = statementOf(call.input, target.arn);
      if (target.statements.some(({ Sid }) => Sid === statement.Sid)) {
        throw conflict(`The statement id (${statement.Sid}) provided already exists.`);
      }
      target.statements.push(statement);
      return { Statement: JSON.stringify(statement) };
    },
    async GetPolicy(call: GapCall<Named>) {
      const { statements } = await targets.named(call);
      // What is left to moto is the policy that its CloudFormation writes, or else "not found".
      if (statements.length === 0) return call.forward();
      return { Policy: JSON.stringify({ Version: '2012-10-17', Id: 'default', Statement: statements }) };
    },
    async RemovePermission(call: GapCall<Lambda.RemovePermissionRequest>) {
      const { statements } = await targets.named(call);
      const index = statements.findIndex(({ Sid }) => Sid === call.input.StatementId);
      if (index < 0) return call.forward();
      statements.splice(index, 1);
      return {};
    },
  };
}

export function urlFixes(targets: Targets) {
  async function withUrl(call: GapCall<Named>) {
    const target = await targets.named(call);
    if (!target.url) throw notFound();
    return { target, url: target.url };
  }

  return {
    async CreateFunctionUrlConfig(call: GapCall<Lambda.CreateFunctionUrlConfigRequest>) {
      const target = await targets.named(call);
      if (/^\d+$/.test(target.arn.split(':')[7] ?? '')) throw invalid('A version cannot have a function URL.');
      if (target.url) throw conflict(`FunctionUrlConfig exists for this Lambda function: ${target.arn}`);
      const { AuthType, Cors, InvokeMode = 'BUFFERED' } = call.input;
      const FunctionUrl = `https://${randomBytes(16).toString('hex')}.lambda-url.${call.region}.on.aws/`;
      const now = new Date().toISOString();
      const times = { CreationTime: now, LastModifiedTime: now };
      target.url = { FunctionUrl, FunctionArn: target.arn, AuthType, Cors, InvokeMode, ...times };
      return target.url;
    },
    async UpdateFunctionUrlConfig(call: GapCall<Lambda.UpdateFunctionUrlConfigRequest>) {
      const { url } = await withUrl(call);
      const { AuthType = url.AuthType, Cors = url.Cors, InvokeMode = url.InvokeMode } = call.input;
      const LastModifiedTime = new Date().toISOString();
      return Object.assign(url, { AuthType, Cors: given({ ...Cors }), InvokeMode, LastModifiedTime });
    },
    GetFunctionUrlConfig: async (call: GapCall<Named>) => (await withUrl(call)).url,
    async DeleteFunctionUrlConfig(call: GapCall<Named>) {
      (await withUrl(call)).target.url = undefined;
      return {};
    },
    async ListFunctionUrlConfigs(call: GapCall<Named>) {
      const { arn } = await targets.named(call);
      return { FunctionUrlConfigs: targets.within(arn).flatMap(({ url }) => url ?? []) };
    },
  };
}

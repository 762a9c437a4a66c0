// The UpdatePolicy CodeDeployLambdaAliasUpdate: CodeDeploy moves the alias, with its schedule, alarms and hooks.
import {
  CreateDeploymentCommand,
  type DeploymentInfo,
  type DeploymentStatus,
  GetDeploymentCommand,
  ListDeploymentsCommand,
  StopDeploymentCommand,
} from '@aws-sdk/client-codedeploy';
import { GetAliasCommand, UpdateAliasCommand } from '@aws-sdk/client-lambda';
import * as v from 'valibot';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { codeDeploy } from '../../aws/services/code-deploy.ts';
import { lambda } from '../../aws/services/lambda.ts';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';

const POLICY = v.strictObject({
  ApplicationName: v.string(),
  DeploymentGroupName: v.string(),
  BeforeAllowTrafficHook: v.optional(v.string()),
  AfterAllowTrafficHook: v.optional(v.string()),
});

type Policy = v.InferOutput<typeof POLICY>;

interface Move {
  /** The function's. */
  readonly Name: string;
  readonly Alias: string;
  readonly CurrentVersion: string;
  readonly TargetVersion: string;
}

const ACTIVE: DeploymentStatus[] = ['Created', 'Queued', 'InProgress', 'Baking', 'Ready'];
const LONGEST_STOP = 2 * MINUTE;

function readPolicy(written: Json): Policy {
  const result = v.safeParse(POLICY, written);
  if (result.success) return result.output;
  throw new CrowflyError({
    code: 'bad-policy',
    summary: 'its CodeDeployLambdaAliasUpdate is malformed',
    detail: v.summarize(result.issues),
    next: 'give it an ApplicationName and a DeploymentGroupName, and at most the two hooks.',
  });
}

function appSpecOf(move: Move, { BeforeAllowTrafficHook, AfterAllowTrafficHook }: Policy): string {
  const Hooks = [
    ...(BeforeAllowTrafficHook ? [{ BeforeAllowTraffic: BeforeAllowTrafficHook }] : []),
    ...(AfterAllowTrafficHook ? [{ AfterAllowTraffic: AfterAllowTrafficHook }] : []),
  ];
  const Resources = [{ [move.Name]: { Type: 'AWS::Lambda::Function', Properties: move } }];
  return JSON.stringify({ version: '0.0', Resources, ...(Hooks.length > 0 && { Hooks }) });
}

const describe = async (aws: Aws, deploymentId: string) =>
  present((await aws.send(codeDeploy, new GetDeploymentCommand({ deploymentId }))).deploymentInfo, 'the deployment');

const untilOver = (aws: Aws, deploymentId: string): Promise<DeploymentInfo> =>
  aws.until({ waitingFor: `CodeDeploy to shift its traffic (${deploymentId})`, expected: 10 * SECOND }, async () => {
    const deployment = await describe(aws, deploymentId);
    return !ACTIVE.includes(deployment.status ?? 'Created') && deployment;
  });

/** Carries on with the deployment that a run began before it died. */
async function startOrResume(aws: Aws, move: Move, policy: Policy): Promise<string | undefined> {
  const group = { applicationName: policy.ApplicationName, deploymentGroupName: policy.DeploymentGroupName };
  const description = `crowfly: ${move.Name}:${move.Alias} to version ${move.TargetVersion}`;
  const active = await aws.send(codeDeploy, new ListDeploymentsCommand({ ...group, includeOnlyStatuses: ACTIVE }));
  for (const id of active.deployments ?? []) if ((await describe(aws, id)).description === description) return id;
  if (move.CurrentVersion === move.TargetVersion) return undefined;
  const revision = { revisionType: 'AppSpecContent' as const, appSpecContent: { content: appSpecOf(move, policy) } };
  const create = new CreateDeploymentCommand({ ...group, description, revision });
  return present(
    (await aws.with({ writeAtMostOnce: true }).send(codeDeploy, create)).deploymentId,
    "the deployment's id",
  );
}

export async function shiftTraffic(
  aws: Aws,
  alias: { FunctionName: string; Name: string },
  TargetVersion: string,
  policy: Json,
): Promise<void> {
  const live = await aws.send(lambda, new GetAliasCommand(alias));
  const CurrentVersion = present(live.FunctionVersion, "the alias's version");
  const move = { Name: alias.FunctionName.split(':').at(-1) ?? '', Alias: alias.Name, CurrentVersion, TargetVersion };
  const deploymentId = await startOrResume(aws, move, readPolicy(policy));
  if (deploymentId === undefined) return;
  // One that was resumed is changing the alias too.
  aws.mayHaveWritten();
  try {
    const { status, errorInformation } = await untilOver(aws, deploymentId);
    if (status === 'Succeeded') return;
    throw new CrowflyError({
      code: 'traffic-shift-failed',
      summary: `CodeDeploy's deployment ${deploymentId} ${status === 'Stopped' ? 'was stopped' : 'failed'}`,
      detail: errorInformation?.message,
      next: "see the deployment group's alarms and the logs of its hooks.",
    });
  } catch (error) {
    // However the wait ended, no traffic may go on moving to a version that nothing watches, or stay on it.
    const ending = aws.with({ signal: AbortSignal.timeout(LONGEST_STOP) });
    await tolerating(
      ending.send(codeDeploy, new StopDeploymentCommand({ deploymentId })),
      'DeploymentAlreadyCompletedException',
    );
    await untilOver(ending, deploymentId);
    const { [TargetVersion]: _, ...AdditionalVersionWeights } = live.RoutingConfig?.AdditionalVersionWeights ?? {};
    await ending.send(
      lambda,
      new UpdateAliasCommand({
        ...alias,
        FunctionVersion: CurrentVersion,
        RoutingConfig: { AdditionalVersionWeights },
      }),
    );
    throw error;
  }
}

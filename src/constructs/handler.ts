// The functions behind barriers and hooks, and their rights in ECS.
import { join } from 'node:path';
import {
  type Duration,
  RemovalPolicy,
  Stack,
  aws_iam as iam,
  aws_lambda as lambda,
  aws_logs as logs,
} from 'aws-cdk-lib';
import type { aws_ecs as ecs } from 'aws-cdk-lib';
import type { Construct } from 'constructs';

export function handlerFunction(
  scope: Construct,
  folder: string,
  description: string,
  timeout: Duration,
): lambda.Function {
  const logGroup = new logs.LogGroup(scope, 'Logs', {
    retention: logs.RetentionDays.ONE_MONTH,
    removalPolicy: RemovalPolicy.DESTROY,
  });
  // The default role may write to every log group.
  const role = new iam.Role(scope, 'Role', { assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com') });
  logGroup.grantWrite(role);
  return new lambda.Function(scope, 'Function', {
    description,
    runtime: lambda.Runtime.NODEJS_22_X,
    code: lambda.Code.fromAsset(join(import.meta.dirname, folder)),
    handler: 'index.handler',
    memorySize: 256,
    timeout,
    role,
    logGroup,
  });
}

/** The ARN of something in the service's cluster. */
export function clusterArnOf(service: ecs.BaseService, resource: string, name: string): string {
  return Stack.of(service).formatArn({
    service: 'ecs',
    resource,
    resourceName: `${service.cluster.clusterName}/${name}`,
  });
}

export function inClusterOf(service: ecs.BaseService): iam.Conditions {
  return { ArnEquals: { 'ecs:cluster': service.cluster.clusterArn } };
}

/** ListTasks can name only a container instance, which Fargate tasks lack, so a condition confines it. */
export function listTasks(service: ecs.BaseService): iam.PolicyStatement {
  return new iam.PolicyStatement({ actions: ['ecs:ListTasks'], resources: ['*'], conditions: inClusterOf(service) });
}

/** The action has no resource type. */
export function describeTaskDefinitions(): iam.PolicyStatement {
  return new iam.PolicyStatement({ actions: ['ecs:DescribeTaskDefinition'], resources: ['*'] });
}

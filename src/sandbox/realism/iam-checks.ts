// The calls at which AWS tries out a role or an instance profile, and what it says of one that it cannot see yet.
import type { DescribeLaunchTemplateVersionsResult, LaunchTemplateSpecification } from '@aws-sdk/client-ec2';
import type { FunctionConfiguration } from '@aws-sdk/client-lambda';
import type { JsonObject } from '../../core/json.ts';
import { valuesAt } from '../../core/property-paths.ts';
import type { Refusal } from '../api/refusal.ts';
import { type GapCall, unlessRefused } from '../gaps/gap.ts';

/** Gives the names or ARNs that a call relies on. */
type Finder = (call: GapCall) => readonly unknown[] | Promise<readonly unknown[]>;

export interface IamCheck {
  readonly operations: readonly string[];
  /** The role itself, an instance profile, or the role's leave to use one service, such as `sqs`. */
  readonly of: 'role' | 'profile' | { readonly accessTo: string };
  readonly names: Finder;
  readonly refusal: Refusal;
}

const read = ({ input }: Pick<GapCall, 'input'>, path: string): unknown[] =>
  valuesAt(input as JsonObject, path.split('.'));

const at =
  (...paths: string[]): Finder =>
  (call) =>
    paths.flatMap((path) => read(call, path));

const principalsAt =
  (path: string): Finder =>
  (call) =>
    read(call, path)
      .flatMap((policy) => String(policy).match(/"AWS"\s*:\s*(\[[^\]]*|"[^"]*)/g) ?? [])
      .flatMap((principals) => principals.match(/arn:[^"]+:role\/[^"]+/g) ?? []);

/** The function's role, if the text at `path` shows that the call needs the access. */
const functionRoleIf =
  (path: string, pattern: RegExp): Finder =>
  async (call) => {
    if (!read(call, path).some((value) => pattern.test(String(value)))) return [];
    const { Role, FunctionName } = call.input;
    return [Role ?? (await call.moto<FunctionConfiguration>('GetFunctionConfiguration', { FunctionName })).Role];
  };

const profileOfTemplateAt =
  (...paths: string[]): Finder =>
  async (call) => {
    const [template] = paths.flatMap((path) => read(call, path)) as LaunchTemplateSpecification[];
    if (!template) return [];
    const { LaunchTemplateId, LaunchTemplateName, Version = '$Default' } = template;
    const asked = { LaunchTemplateId, LaunchTemplateName, Versions: [Version] };
    const found = await unlessRefused(
      call.moto<DescribeLaunchTemplateVersionsResult>('DescribeLaunchTemplateVersions', asked, 'ec2'),
      'InvalidLaunchTemplateId.NotFound',
      'InvalidLaunchTemplateName.NotFoundException',
    );
    return Object.values(found?.LaunchTemplateVersions?.[0]?.LaunchTemplateData?.IamInstanceProfile ?? {}) as unknown[];
  };

const check = (operations: string, of: IamCheck['of'], names: Finder, code: string, message: string): IamCheck => ({
  operations: operations.split(' '),
  of,
  names,
  refusal: { code, message },
});

const FUNCTION_WRITES = 'CreateFunction UpdateFunctionConfiguration';
const lambda = (operations: string, of: IamCheck['of'], names: Finder, message: string) =>
  check(operations, of, names, 'InvalidParameterValueException', message);
const lacks = (what: string) => `The provided execution role does not have permissions to call ${what}`;
const lambdaAccess = (operations: string, path: string, accessTo: string, message: string) =>
  lambda(operations, { accessTo }, functionRoleIf(path, new RegExp(`^arn:[^:]+:${accessTo}:`)), message);

const NO_STREAM =
  'Cannot access stream. Please ensure the role can perform the GetRecords, GetShardIterator, DescribeStream, and ListShards Actions on your stream in IAM.';
const NO_PROFILE = 'Value for parameter iamInstanceProfile is invalid. Invalid IAM Instance Profile name';
const NO_PRINCIPAL = 'Invalid principal in policy';

export const IAM_CHECKS: Readonly<Record<string, readonly IamCheck[]>> = {
  autoscaling: [
    check(
      'CreateAutoScalingGroup UpdateAutoScalingGroup',
      'profile',
      profileOfTemplateAt('LaunchTemplate', 'MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification'),
      'ValidationError',
      `You must use a valid fully-formed launch template. ${NO_PROFILE}`,
    ),
    check(
      'CreateLaunchConfiguration',
      'profile',
      at('IamInstanceProfile'),
      'ValidationError',
      'Invalid IamInstanceProfile',
    ),
  ],
  codebuild: [
    check(
      'CreateProject UpdateProject',
      'role',
      at('serviceRole'),
      'InvalidInputException',
      'CodeBuild is not authorized to perform: sts:AssumeRole on service role',
    ),
  ],
  ec2: [
    check(
      'RunInstances AssociateIamInstanceProfile',
      'profile',
      at('IamInstanceProfile.Name', 'IamInstanceProfile.Arn'),
      'InvalidParameterValue',
      NO_PROFILE,
    ),
    check('RunInstances', 'profile', profileOfTemplateAt('LaunchTemplate'), 'InvalidParameterValue', NO_PROFILE),
  ],
  firehose: [
    check(
      'CreateDeliveryStream',
      'role',
      at('*.RoleARN'),
      'InvalidArgumentException',
      'Firehose is unable to assume role. Please check the role provided.',
    ),
  ],
  iam: [
    check('CreateRole', 'role', principalsAt('AssumeRolePolicyDocument'), 'MalformedPolicyDocument', NO_PRINCIPAL),
    check('UpdateAssumeRolePolicy', 'role', principalsAt('PolicyDocument'), 'MalformedPolicyDocument', NO_PRINCIPAL),
  ],
  kms: [
    check(
      'CreateKey PutKeyPolicy',
      'role',
      principalsAt('Policy'),
      'MalformedPolicyDocumentException',
      'Policy contains a statement with one or more invalid principals.',
    ),
  ],
  lambda: [
    lambda(FUNCTION_WRITES, 'role', at('Role'), 'The role defined for the function cannot be assumed by Lambda.'),
    lambda(
      FUNCTION_WRITES,
      { accessTo: 'ec2' },
      functionRoleIf('VpcConfig.SubnetIds', /./),
      lacks('CreateNetworkInterface on EC2'),
    ),
    lambdaAccess(FUNCTION_WRITES, 'DeadLetterConfig.TargetArn', 'sqs', lacks('SendMessage on SQS')),
    lambdaAccess(FUNCTION_WRITES, 'DeadLetterConfig.TargetArn', 'sns', lacks('Publish on SNS')),
    lambdaAccess('CreateEventSourceMapping', 'EventSourceArn', 'sqs', lacks('ReceiveMessage on SQS')),
    lambdaAccess('CreateEventSourceMapping', 'EventSourceArn', 'kinesis', NO_STREAM),
    lambdaAccess('CreateEventSourceMapping', 'EventSourceArn', 'dynamodb', NO_STREAM),
  ],
  logs: [
    check(
      'PutSubscriptionFilter',
      'role',
      at('roleArn'),
      'InvalidParameterException',
      'Could not deliver test message to specified destination.',
    ),
  ],
  s3: [check('PutBucketPolicy', 'role', principalsAt('Policy'), 'MalformedPolicy', NO_PRINCIPAL)],
  scheduler: [
    check(
      'CreateSchedule UpdateSchedule',
      'role',
      at('Target.RoleArn'),
      'ValidationException',
      'The execution role you provide must allow AWS EventBridge Scheduler to assume the role.',
    ),
  ],
  sqs: [
    check(
      'CreateQueue SetQueueAttributes',
      'role',
      principalsAt('Attributes.Policy'),
      'InvalidAttributeValue',
      'Invalid value for the parameter Policy.',
    ),
  ],
  stepfunctions: [
    check(
      'CreateStateMachine UpdateStateMachine',
      'role',
      at('roleArn'),
      'AccessDeniedException',
      'Neither the global service principal states.amazonaws.com, nor the regional one is authorized to assume the provided role.',
    ),
  ],
};

import { SECOND } from '../../core/clock.ts';
import { entryOf } from '../../core/collections.ts';
import { own } from '../../core/json.ts';
import { refuse, type Refusal } from '../api/refusal.ts';
import type { Stage } from '../front/pipeline.ts';
import type { Timing } from './timing.ts';

interface Limit {
  readonly operations: RegExp;
  readonly perSecond: number;
  readonly burst: number;
  /** The operations draw on one bucket, and not on one each. */
  readonly shared: boolean;
}

interface Quotas {
  readonly refusal: Refusal;
  /** The first that matches applies. */
  readonly limits: readonly Limit[];
  /** One set of buckets serves every region. */
  readonly global?: boolean;
}

const each = (names: string, perSecond: number, burst = Math.max(1, perSecond)): Limit => ({
  operations: new RegExp(`^(${names})$`),
  perSecond,
  burst,
  shared: false,
});
const together = (...limit: Parameters<typeof each>): Limit => ({ ...each(...limit), shared: true });

const exceeded = (code = 'ThrottlingException', status = 400): Refusal => ({ status, code, message: 'Rate exceeded' });

const API_GATEWAY: Quotas = {
  refusal: { status: 429, code: 'TooManyRequestsException', message: 'Too Many Requests' },
  limits: [
    each('CreateRestApi|ImportRestApi', 1 / 3),
    each('DeleteRestApi|(Create|Update|Delete)DomainName', 1 / 30),
    each('CreateDeployment', 1 / 5),
    each('(Create|Delete)(Resource|ApiKey)', 5),
    together('.*', 10, 40),
  ],
};

/** The default quotas that AWS publishes. */
const QUOTAS: Readonly<Record<string, Quotas>> = {
  apigateway: API_GATEWAY,
  apigatewayv2: API_GATEWAY,
  cloudwatch: {
    refusal: exceeded('Throttling'),
    limits: [each('Put(Metric|Composite)Alarm|DeleteAlarms', 3), each('DescribeAlarms', 9)],
  },
  ec2: {
    refusal: { status: 503, code: 'RequestLimitExceeded', message: 'Request limit exceeded.' },
    limits: [each('(Run|Start)Instances', 2, 5), each('(Describe|Get|List|Search).*', 20, 100), each('.*', 5, 50)],
  },
  ecs: {
    refusal: exceeded(),
    limits: [
      together('(Create|Delete|Update)Cluster|PutClusterCapacityProviders', 1, 20),
      together('(Register|Deregister)TaskDefinition', 1, 20),
      together('(Create|Delete|Update)Service', 5, 50),
      together('(Describe|List)Services', 20, 100),
    ],
  },
  elbv2: {
    refusal: exceeded('Throttling'),
    limits: [together('CreateLoadBalancer|SetSubnets', 0.2, 10), together('Describe.*', 10, 40), together('.*', 3, 20)],
  },
  kinesis: {
    refusal: exceeded('LimitExceededException'),
    limits: [
      each('(Create|Delete)Stream|ListStreams', 5),
      each('DescribeStream', 10),
      each('DescribeStreamSummary', 20),
    ],
  },
  kms: { refusal: exceeded(), limits: [each('Create(Key|Alias)', 5), each('PutKeyPolicy|ScheduleKeyDeletion', 15)] },
  lambda: {
    refusal: exceeded('TooManyRequestsException', 429),
    limits: [each('GetFunction', 100), each('GetPolicy', 15), together('(?!Invoke).*', 15)],
  },
  logs: { refusal: exceeded(), limits: [each('(Create|Delete)LogGroup|DescribeLogGroups', 10)] },
  route53: { refusal: exceeded('Throttling'), limits: [together('.*', 5)], global: true },
  secretsmanager: { refusal: exceeded(), limits: [each('(Create|Delete)Secret|GetRandomPassword', 50)] },
  ssm: {
    refusal: exceeded(),
    limits: [each('PutParameter|DeleteParameters?', 3), together('GetParameters?(ByPath)?', 40)],
  },
  stepfunctions: { refusal: exceeded(), limits: [each('(Create|Update|Delete)StateMachine', 1, 100)] },
};

/** Token buckets. A smaller time scale refills them faster, and makes them no larger. */
export function rateLimits(timing: Timing): Stage {
  const buckets = new Map<string, { tokens: number; at: number }>();
  return (call, forward) => {
    const { service, operation, region } = call;
    const quotas = own(QUOTAS, service);
    const limit = quotas?.limits.find(({ operations }) => operations.test(operation));
    if (!quotas || !limit) return forward();

    const now = performance.now();
    const key = [service, quotas.global ? '' : region, limit.shared ? limit.operations.source : operation].join(' ');
    const bucket = entryOf(buckets, key, () => ({ tokens: limit.burst, at: now }));
    const seconds = (now - bucket.at) / SECOND / timing.scale;
    bucket.tokens = Math.min(limit.burst, bucket.tokens + seconds * limit.perSecond);
    bucket.at = now;
    if (bucket.tokens < 1) return refuse(call, quotas.refusal);
    bucket.tokens--;
    return forward();
  };
}

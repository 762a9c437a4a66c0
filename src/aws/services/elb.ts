import { ElasticLoadBalancingV2Client } from '@aws-sdk/client-elastic-load-balancing-v2';
import { MINUTE, SECOND } from '../../core/clock.ts';
import type { Service, TransientError } from '../service.ts';

const busy = (
  operation: RegExp,
  code: string,
  waitingFor: string,
  lastsAtMost: number,
  message?: RegExp,
): TransientError => ({ operation, code, message, cause: 'busy', waitingFor, lastsAtMost });

/** How long a change in another service may be invisible to this one. */
const LAG = 15 * SECOND;

export const elb: Service = {
  name: 'Elastic Load Balancing',
  createClient: (settings) => new ElasticLoadBalancingV2Client(settings),
  notFound: [
    'CertificateNotFoundException',
    'ListenerNotFoundException',
    'LoadBalancerNotFoundException',
    'RuleNotFoundException',
    'SubnetNotFoundException',
    'TargetGroupNotFoundException',
  ],
  transient: [
    busy(/^(CreateLoadBalancer|SetSecurityGroups)$/, 'InvalidSecurityGroupException', 'the group to show', LAG),
    busy(/^(CreateLoadBalancer|SetSubnets)$/, 'InvalidSubnetException', 'the gateway to show', LAG, /gateway/),
    busy(/^CreateTargetGroup$/, 'ValidationError', 'the VPC to show', LAG, /VPC ID .* not found/),
    busy(/Listener/, 'UnsupportedCertificate', 'the certificate to show as issued', LAG),
    busy(/Listener/, 'TrustStoreNotReadyException', 'the trust store', 2 * MINUTE),
    busy(/Attributes$/, 'InvalidConfigurationRequestException', "the log bucket's policy", LAG, /Access Denied/),
    busy(/^RegisterTargets$/, 'AccessDenied', "the function's permission", LAG, /permission to invoke/),
    busy(/^RegisterTargets$/, 'InvalidTargetException', 'the instance to run', 2 * MINUTE, /running state/),
    busy(/^DeleteTargetGroup$/, 'ResourceInUseException', 'its listeners and rules to let go', 2 * MINUTE),
    busy(/^Delete(Listener|LoadBalancer)$/, 'ResourceInUseException', 'what uses it to let go', 5 * MINUTE),
  ],
  rateLimit({ operation, writes }) {
    if (/^(CreateLoadBalancer|SetSubnets)$/.test(operation)) return { pool: 'intensive', perSecond: 0.2, burst: 10 };
    if (/^(Register|Deregister)Targets$/.test(operation)) return { pool: 'registration', perSecond: 4, burst: 20 };
    return writes ? { pool: 'writes', perSecond: 3, burst: 20 } : { pool: 'reads', perSecond: 10, burst: 40 };
  },
};

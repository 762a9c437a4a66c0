// What AWS gives a new resource, and so what a setting returns to when the template drops it.
import type { LoadBalancer, TargetGroup } from '../../schema/generated/aws-elasticloadbalancingv2.ts';
import type { TagMap } from '../parts/tags.ts';

const all = (keys: readonly string[], value: string): TagMap => Object.fromEntries(keys.map((key) => [key, value]));

const LOGS = ['access_logs', 'connection_logs', 'health_check_logs'];

export const balancerDefaults = ({ Type = 'application', Scheme }: LoadBalancer): TagMap => ({
  ...all(
    [
      ...LOGS.map((log) => `${log}.s3.enabled`),
      'deletion_protection.enabled',
      'routing.http.drop_invalid_header_fields.enabled',
      'routing.http.preserve_host_header.enabled',
      'routing.http.x_amzn_tls_kx.enabled',
      'routing.http.x_amzn_tls_version_and_cipher_suite.enabled',
      'routing.http.xff_client_port.enabled',
      'waf.fail_open.enabled',
      'zonal_shift.config.enabled',
    ],
    'false',
  ),
  ...all(
    LOGS.flatMap((log) => [`${log}.s3.bucket`, `${log}.s3.prefix`]),
    '',
  ),
  'client_keep_alive.seconds': '3600',
  'dns_record.client_routing_policy': 'any_availability_zone',
  'idle_timeout.timeout_seconds': '60',
  'ipv6.deny_all_igw_traffic': String(Scheme === 'internal'),
  'load_balancing.cross_zone.enabled': String(Type === 'application'),
  'routing.http.desync_mitigation_mode': 'defensive',
  'routing.http.xff_header_processing.mode': 'append',
  'routing.http2.enabled': 'true',
});

const isHttp = ({ Protocol }: TargetGroup) => Protocol === 'HTTP' || Protocol === 'HTTPS';

function stickinessType(group: TargetGroup): string {
  if (group.Protocol === 'GENEVE') return 'source_ip_dest_ip_proto';
  return isHttp(group) || group.TargetType === 'lambda' ? 'lb_cookie' : 'source_ip';
}

export function targetGroupDefaults(group: TargetGroup): TagMap {
  const { Protocol = '', TargetType } = group;
  return {
    ...all(
      [
        'lambda.multi_value_headers.enabled',
        'proxy_protocol_v2.enabled',
        'routing.http2.rst_stream_error_forwarding.enabled',
        'send_tcp_reset.on_deregistration.enabled',
        'send_tcp_reset.on_unhealthy.enabled',
        'stickiness.enabled',
      ],
      'false',
    ),
    'deregistration_delay.connection_termination.enabled': String(Protocol.endsWith('UDP')),
    'deregistration_delay.timeout_seconds': '300',
    'load_balancing.algorithm.anomaly_mitigation': 'off',
    'load_balancing.algorithm.type': 'round_robin',
    'load_balancing.cross_zone.enabled': 'use_load_balancer_configuration',
    'preserve_client_ip.enabled': String(!(TargetType === 'ip' && ['TCP', 'TLS'].includes(Protocol))),
    'slow_start.duration_seconds': '0',
    'stickiness.app_cookie.duration_seconds': '86400',
    'stickiness.lb_cookie.duration_seconds': '86400',
    'stickiness.type': stickinessType(group),
    'target_failover.on_deregistration': 'no_rebalance',
    'target_failover.on_unhealthy': 'no_rebalance',
    'target_group_health.dns_failover.minimum_healthy_targets.count': '1',
    'target_group_health.dns_failover.minimum_healthy_targets.percentage': 'off',
    'target_group_health.unhealthy_state_routing.minimum_healthy_targets.count': '1',
    'target_group_health.unhealthy_state_routing.minimum_healthy_targets.percentage': 'off',
    'target_health_state.unhealthy.connection_termination.enabled': String(!Protocol.endsWith('UDP')),
    'target_health_state.unhealthy.draining_interval_seconds': '0',
    'waf.http2.traffic_inspection_behavior': 'inspect_immediately',
  };
}

const REQUEST_HEADERS = [
  ...['', '_serial_number', '_issuer', '_subject', '_validity', '_leaf'].map((part) => `mtls_clientcert${part}`),
  'tls_version',
  'tls_cipher_suite',
];
const RESPONSE_HEADERS = [
  ...['origin', 'methods', 'headers', 'credentials'].map((what) => `access_control_allow_${what}`),
  'access_control_expose_headers',
  'access_control_max_age',
  'content_security_policy',
  'strict_transport_security',
  'x_content_type_options',
  'x_frame_options',
];

export const LISTENER_DEFAULTS: Readonly<TagMap> = {
  ...all(
    [
      ...REQUEST_HEADERS.map((header) => `routing.http.request.x_amzn_${header}.header_name`),
      ...RESPONSE_HEADERS.map((header) => `routing.http.response.${header}.header_value`),
    ],
    '',
  ),
  'routing.http.response.server.enabled': 'true',
  'tcp.idle_timeout.seconds': '350',
};

export const HEALTH_CHECK = [
  'HealthCheckEnabled',
  'HealthCheckProtocol',
  'HealthCheckPort',
  'HealthCheckPath',
  'HealthCheckIntervalSeconds',
  'HealthCheckTimeoutSeconds',
  'HealthyThresholdCount',
  'UnhealthyThresholdCount',
  'Matcher',
] as const;

type HealthCheck = Pick<TargetGroup, (typeof HEALTH_CHECK)[number]>;

/** For a group behind a network or gateway load balancer. */
function transportCheck({ Protocol, TargetType, HealthCheckProtocol }: TargetGroup): HealthCheck {
  const protocol = HealthCheckProtocol ?? (TargetType === 'alb' ? 'HTTP' : 'TCP');
  return {
    HealthCheckProtocol: protocol,
    HealthCheckTimeoutSeconds: protocol === 'HTTP' ? 6 : 10,
    ...(protocol !== 'TCP' && { HealthCheckPath: '/', Matcher: { HttpCode: '200-399' } }),
    ...(Protocol === 'GENEVE' && {
      HealthCheckPort: '80',
      HealthCheckIntervalSeconds: 10,
      HealthCheckTimeoutSeconds: 5,
    }),
  };
}

/** What does not apply to the group, such as the path of a TCP check, is absent. */
export function healthCheckDefaults(group: TargetGroup): HealthCheck {
  const counts = { HealthyThresholdCount: 5, UnhealthyThresholdCount: 2 };
  const request =
    group.ProtocolVersion === 'GRPC'
      ? { HealthCheckPath: '/AWS.ALB/healthcheck', Matcher: { GrpcCode: '12' } }
      : { HealthCheckPath: '/', Matcher: { HttpCode: '200' } };
  if (group.TargetType === 'lambda') {
    const timing = { HealthCheckIntervalSeconds: 35, HealthCheckTimeoutSeconds: 30 };
    return { ...counts, ...request, ...timing, HealthCheckEnabled: false };
  }
  return {
    ...counts,
    HealthCheckEnabled: true,
    HealthCheckPort: 'traffic-port',
    HealthCheckIntervalSeconds: 30,
    ...(isHttp(group)
      ? { ...request, HealthCheckProtocol: 'HTTP', HealthCheckTimeoutSeconds: 5 }
      : transportCheck(group)),
  };
}

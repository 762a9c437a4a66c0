import {
  type Action,
  CreateListenerCommand,
  type CreateListenerInput,
  DeleteListenerCommand,
  DescribeListenerAttributesCommand,
  DescribeListenersCommand,
  type Listener as LiveListener,
  ModifyListenerAttributesCommand,
  ModifyListenerCommand,
  type ModifyListenerInput,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { present } from '../../aws/present.ts';
import { elb } from '../../aws/services/elb.ts';
import type { Listener, ListenerAttribute } from '../../schema/generated/aws-elasticloadbalancingv2.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { loosely, pick } from '../parts/shapes.ts';
import { LISTENER_DEFAULTS } from './defaults.ts';
import { listenerArns, listenersOf } from './listings.ts';
import { settingsFacet } from './settings.ts';
import { elbTags, readTags, tagsAtCreation } from './tags.ts';

const PLAIN = [
  'LoadBalancerArn',
  'Port',
  'Protocol',
  'SslPolicy',
  'Certificates',
  'AlpnPolicy',
  'MutualAuthentication',
] as const;

/** A session's timeout is text in a listener's template, and a number in the API. */
function withTimeouts<Converted>(
  actions: Listener['DefaultActions'] | Action[],
  convert: (timeout: unknown) => unknown,
) {
  return actions.map((action) => {
    const converted = (['AuthenticateCognitoConfig', 'AuthenticateOidcConfig'] as const).flatMap((name) => {
      const timeout = action[name]?.SessionTimeout;
      return timeout === undefined ? [] : [[name, { ...action[name], SessionTimeout: convert(timeout) }]];
    });
    return { ...action, ...Object.fromEntries(converted) } as Converted;
  });
}

function identify(live: LiveListener | undefined) {
  const id = present(live?.ListenerArn, "the listener's ARN");
  return { id, ref: id, attributes: { ListenerArn: id } };
}

// Only what has changed is sent, since a blue/green deployment rewrites the actions.
const modify = facetsOf<Listener>().merged(
  {
    Port: KEEP,
    Protocol: KEEP,
    DefaultActions: KEEP,
    Certificates: KEEP,
    // The API's default allows older TLS than most policies do.
    SslPolicy: KEEP,
    AlpnPolicy: ['None'],
    MutualAuthentication: { Mode: 'off' },
  },
  async ({ DefaultActions, AlpnPolicy, MutualAuthentication, ...patch }, { aws, id, properties }) => {
    // Leaving TLS removes its settings, and even their resets are then refused.
    const isSecure = properties.Protocol === 'HTTPS' || properties.Protocol === 'TLS';
    const input = loosely<ModifyListenerInput>({
      ...patch,
      ListenerArn: id,
      DefaultActions: DefaultActions && withTimeouts<Action>(DefaultActions, Number),
      ...(isSecure ? { AlpnPolicy, MutualAuthentication } : pick(properties, ['AlpnPolicy', 'MutualAuthentication'])),
    });
    await aws.send(elb, new ModifyListenerCommand(input));
  },
);

export const listener = defineProvider<Listener, ListenerAttribute>({
  type: 'AWS::ElasticLoadBalancingV2::Listener',
  identity: { by: 'place', within: ['LoadBalancerArn'] },
  ref: 'accepted',
  attributes: { ListenerArn: { from: 'accepted' } },
  servedBy: 'LoadBalancerArn',
  sensitive: ['DefaultActions.AuthenticateOidcConfig.ClientSecret'],
  reading: { padded: ['ListenerAttributes'] },
  createdWith: [...PLAIN, 'DefaultActions', 'Tags'],
  facets: [
    modify,
    settingsFacet('ListenerAttributes', {
      defaults: () => LISTENER_DEFAULTS,
      send: (Attributes, { aws, id }) =>
        aws.send(elb, new ModifyListenerAttributesCommand({ ListenerArn: id, Attributes })),
    }),
    elbTags(),
  ],

  async create({ aws, properties }) {
    const input = loosely<CreateListenerInput>({
      ...pick(properties, PLAIN),
      DefaultActions: withTimeouts<Action>(properties.DefaultActions, Number),
      Tags: tagsAtCreation(properties),
    });
    return identify((await aws.send(elb, new CreateListenerCommand(input))).Listeners?.[0]);
  },

  async read({ aws, id }) {
    const [live] = (await aws.sendIfExists(elb, new DescribeListenersCommand({ ListenerArns: [id] })))?.Listeners ?? [];
    if (!live) return undefined;
    const [settings, Tags] = await Promise.all([
      aws.sendIfExists(elb, new DescribeListenerAttributesCommand({ ListenerArn: id })),
      readTags(aws, id),
    ]);
    const DefaultActions = withTimeouts<Listener['DefaultActions'][number]>(live.DefaultActions ?? [], String);
    return {
      ...identify(live),
      properties: { ...pick(live, PLAIN), DefaultActions, ListenerAttributes: settings?.Attributes, Tags },
    };
  },

  async find({ aws, properties: { LoadBalancerArn, Port } }) {
    // A gateway load balancer has one listener, without a port.
    const live = (await listenersOf(aws, LoadBalancerArn)).find((other) => Port === undefined || other.Port === Port);
    return live && identify(live);
  },

  list: ({ aws }) => listenerArns(aws),

  async delete({ aws, id }) {
    await aws.sendIfExists(elb, new DeleteListenerCommand({ ListenerArn: id }));
  },
});

import {
  GetSubscriptionAttributesCommand,
  SetSubscriptionAttributesCommand,
  SubscribeCommand,
} from '@aws-sdk/client-sns';
import { present } from '../../aws/present.ts';
import { sns } from '../../aws/services/sns.ts';
import { unique } from '../../core/collections.ts';
import { mapValues } from '../../core/json.ts';
import type { Subscription, SubscriptionAttribute } from '../../schema/generated/aws-sns.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { keysOf, pick, text, unlessEmpty } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { documentOf } from './documents.ts';
import {
  accountSubscriptions,
  confirmedArn,
  findSubscription,
  placeOf,
  sameSubscriber,
  unsubscribe,
} from './subscriptions.ts';
import { near } from './topics.ts';

const RESETS = {
  DeliveryPolicy: '',
  FilterPolicy: '{}',
  FilterPolicyScope: 'MessageAttributes',
  RawMessageDelivery: false,
  RedrivePolicy: '',
  ReplayPolicy: '{}',
  // Only Firehose takes a role, and it cannot do without.
  SubscriptionRoleArn: KEEP,
} as const;
const SETTINGS = keysOf(RESETS);

const identify = (arn: string): Physical<SubscriptionAttribute> => ({ id: arn, ref: arn, attributes: { Arn: arn } });

const settings = facetsOf<Subscription>().merged(RESETS, async (patch, { aws, id }) => {
  // Only a filter on the body may be nested, so that scope must come before its filter, and leave after it.
  const names =
    patch.FilterPolicyScope === 'MessageBody'
      ? unique(['FilterPolicyScope' as const, ...keysOf(patch)])
      : keysOf(patch);
  for (const AttributeName of names) {
    const value = text(patch[AttributeName]);
    // SNS refuses an empty redrive policy, and removes it when given no value at all.
    const AttributeValue = AttributeName === 'RedrivePolicy' && value === '' ? undefined : value;
    await near(aws, id).send(
      sns,
      new SetSubscriptionAttributesCommand({ SubscriptionArn: id, AttributeName, AttributeValue }),
    );
  }
});

export const subscription = defineProvider<Subscription, SubscriptionAttribute>({
  type: 'AWS::SNS::Subscription',
  identity: { by: 'place', within: ['TopicArn'], shared: true },
  ref: 'ready',
  attributes: { Arn: { from: 'ready' } },
  servedBy: 'TopicArn',
  options: ['Region'],
  createdWith: ['TopicArn', 'Protocol', 'Endpoint', ...SETTINGS],
  facets: [settings],
  alsoHolds: (properties) => [placeOf(properties.TopicArn, properties)],

  async create({ aws, properties }) {
    const { TopicArn, Protocol, Endpoint, Region } = properties;
    const Attributes = unlessEmpty(mapValues(pick(properties, SETTINGS), text));
    const { SubscriptionArn } = await (Region ? aws.inRegion(Region) : near(aws, TopicArn)).send(
      sns,
      new SubscribeCommand({ TopicArn, Protocol, Endpoint, Attributes, ReturnSubscriptionArn: true }),
    );
    return identify(present(SubscriptionArn, 'a subscription ARN'));
  },

  async read({ aws, id, properties: declared }) {
    const found = await near(aws, id).sendIfExists(sns, new GetSubscriptionAttributesCommand({ SubscriptionArn: id }));
    if (!found) return undefined;
    const live = found.Attributes ?? {};
    const properties = {
      ...pick(live, ['TopicArn', 'Protocol', 'SubscriptionRoleArn']),
      // The declared endpoint still has its password.
      Endpoint: sameSubscriber(live, declared) ? declared.Endpoint : live.Endpoint,
      DeliveryPolicy: documentOf(live.DeliveryPolicy),
      FilterPolicy: documentOf(live.FilterPolicy),
      FilterPolicyScope: live.FilterPolicyScope ?? RESETS.FilterPolicyScope,
      RawMessageDelivery: live.RawMessageDelivery === 'true',
      RedrivePolicy: documentOf(live.RedrivePolicy),
      ReplayPolicy: documentOf(live.ReplayPolicy),
    };
    return { ...identify(id), properties };
  },

  // An unconfirmed subscription is not found, and need not be: subscribing again gives its ARN.
  async find({ properties, ...context }) {
    const arn = await findSubscription(properties.TopicArn, properties, context);
    return arn === undefined ? undefined : identify(arn);
  },

  list: async ({ aws }) => (await accountSubscriptions(aws)).flatMap((found) => confirmedArn(found) ?? []),

  delete: (resource) => unsubscribe(resource.id, placeOf(resource.properties.TopicArn, resource.properties), resource),
});

// Calls on subscriptions, which a topic can list inline as well.
import {
  ListSubscriptionsByTopicCommand,
  ListSubscriptionsCommand,
  type Subscription,
  UnsubscribeCommand,
} from '@aws-sdk/client-sns';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { sns } from '../../aws/services/sns.ts';
import type { Context, ResourceContext } from '../provider.ts';
import { near, ownerOf } from './topics.ts';

export type Subscriber = Pick<Subscription, 'Protocol' | 'Endpoint'>;

/** SNS hides the password in a URL when it shows an endpoint. */
const masked = (endpoint = '') => endpoint.replace(/^(https?:\/\/[^:/@]*:)[^/]*@/, '$1****@');

export const sameSubscriber = (a: Subscriber, b: Subscriber) =>
  a.Protocol === b.Protocol && masked(a.Endpoint) === masked(b.Endpoint);

/** Listings show a word in place of the ARN until the endpoint confirms. */
export const confirmedArn = ({ SubscriptionArn }: Subscription = {}) =>
  SubscriptionArn?.startsWith('arn:') ? SubscriptionArn : undefined;

export function accountSubscriptions(aws: Aws): Promise<Subscription[]> {
  return aws.all(
    sns,
    (NextToken) => new ListSubscriptionsCommand({ NextToken }),
    (page) => [page.Subscriptions, page.NextToken],
  );
}

export async function subscriptionsTo(TopicArn: string, { aws, environment }: Context): Promise<Subscription[]> {
  // Another account's topic usually lets us subscribe, and no more.
  if (ownerOf(TopicArn) !== environment.account) {
    return (await accountSubscriptions(near(aws, TopicArn))).filter((found) => found.TopicArn === TopicArn);
  }
  return near(aws, TopicArn).all(
    sns,
    (NextToken) => new ListSubscriptionsByTopicCommand({ TopicArn, NextToken }),
    (page) => [page.Subscriptions, page.NextToken],
  );
}

export async function findSubscription(topicArn: string, subscriber: Subscriber, context: Context) {
  const listed = await subscriptionsTo(topicArn, context);
  return confirmedArn(listed.find((found) => sameSubscriber(found, subscriber) && confirmedArn(found)));
}

/** SNS gives one subscription to all who ask for the same place, be they Subscription resources or the topic's list. */
export const placeOf = (topicArn: string, { Protocol, Endpoint }: Subscriber) => `${topicArn} ${Protocol} ${Endpoint}`;

export async function unsubscribe(SubscriptionArn: string, place: string, { aws, heldByAnother }: ResourceContext) {
  if (heldByAnother(SubscriptionArn) || heldByAnother(place)) return;
  const removal = near(aws, SubscriptionArn).sendIfExists(sns, new UnsubscribeCommand({ SubscriptionArn }));
  // An unconfirmed subscription cannot be removed. It delivers nothing, and lapses by itself.
  await tolerating(removal, 'InvalidParameterException', /pending confirmation/i);
}

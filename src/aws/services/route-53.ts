import { Route53Client } from '@aws-sdk/client-route-53';
import type { Service } from '../service.ts';

export const route53: Service = {
  name: 'Route 53',
  global: true,
  createClient: (settings) => new Route53Client(settings),
  notFound: ['NoSuchHostedZone'],
  rateLimit: () => ({ pool: 'all', perSecond: 5 }),
};

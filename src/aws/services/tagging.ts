import { ResourceGroupsTaggingAPIClient } from '@aws-sdk/client-resource-groups-tagging-api';
import type { Service } from '../service.ts';

export const tagging: Service = {
  name: 'Resource Groups Tagging',
  createClient: (settings) => new ResourceGroupsTaggingAPIClient(settings),
  notFound: [],
  rateLimit: ({ operation, writes }) => ({ pool: operation, perSecond: writes ? 5 : 15 }),
};

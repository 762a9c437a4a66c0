import {
  DeleteDashboardsCommand,
  GetDashboardCommand,
  ListDashboardsCommand,
  PutDashboardCommand,
  type PutDashboardInput,
} from '@aws-sdk/client-cloudwatch';
import type { Aws } from '../../aws/aws.ts';
import { cloudWatch } from '../../aws/services/cloudwatch.ts';
import { arnOf, type Environment } from '../../core/environment.ts';
import type { Dashboard, DashboardAttribute } from '../../schema/generated/aws-cloudwatch.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { unlessEmpty } from '../parts/shapes.ts';
import { tagList } from '../parts/tags.ts';
import type { ResourceContext } from '../provider.ts';
import { liveTags, tagsAt } from './tags.ts';

/** Dashboards belong to no region. */
const dashboardArn = (environment: Environment, name: string) =>
  arnOf({ ...environment, region: '' }, 'cloudwatch', `dashboard/${name}`);

const identify = (id: string) => ({ id, ref: id, attributes: {} });

const get = (aws: Aws, DashboardName: string) =>
  aws.sendIfExists(cloudWatch, new GetDashboardCommand({ DashboardName }));

async function put({ aws, site }: ResourceContext, input: PutDashboardInput) {
  const { DashboardValidationMessages = [] } = await aws.send(cloudWatch, new PutDashboardCommand(input));
  for (const { DataPath = '/', Message } of DashboardValidationMessages) {
    site.warn(`CloudWatch may not show ${DataPath} of the dashboard: ${Message}`);
  }
}

const body = facetsOf<Dashboard>().together(['DashboardBody'], (change) =>
  put(change, { DashboardName: change.id, DashboardBody: change.properties.DashboardBody }),
);

export const dashboard = defineProvider<Dashboard, DashboardAttribute>({
  type: 'AWS::CloudWatch::Dashboard',
  identity: { by: 'name', property: 'DashboardName', generated: { maxLength: 255 } },
  ref: 'accepted',
  attributes: {},
  createdWith: ['DashboardName', 'DashboardBody', 'Tags'],
  facets: [body, tagsAt(dashboardArn)],

  async create(creation) {
    const { DashboardBody, Tags } = creation.properties;
    await put(creation, { DashboardName: creation.name, DashboardBody, Tags: unlessEmpty(tagList(Tags)) });
    return identify(creation.name);
  },

  async read({ aws, environment, id }) {
    const live = await get(aws, id);
    if (!live) return undefined;
    const Tags = await liveTags(aws, dashboardArn(environment, id));
    return { ...identify(id), properties: { DashboardName: id, DashboardBody: live.DashboardBody, Tags } };
  },

  find: async ({ aws, name }) => (await get(aws, name)) && identify(name),

  list: ({ aws }) =>
    aws.all(
      cloudWatch,
      (NextToken) => new ListDashboardsCommand({ NextToken }),
      (page) => [page.DashboardEntries?.flatMap(({ DashboardName }) => DashboardName ?? []), page.NextToken],
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(cloudWatch, new DeleteDashboardsCommand({ DashboardNames: [id] }));
  },
});

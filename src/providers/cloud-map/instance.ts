import {
  DeregisterInstanceCommand,
  GetInstanceCommand,
  ListInstancesCommand,
  RegisterInstanceCommand,
} from '@aws-sdk/client-servicediscovery';
import type { Aws } from '../../aws/aws.ts';
import { cloudMap } from '../../aws/services/cloud-map.ts';
import { SECOND } from '../../core/clock.ts';
import { allFinished } from '../../core/collections.ts';
import type { Instance, InstanceAttribute } from '../../schema/generated/aws-servicediscovery.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { textMap } from '../parts/shapes.ts';
import { created, finished } from './operations.ts';
import { services } from './service.ts';

const expected = 5 * SECOND;
const REGISTERING = { waitingFor: 'the instance to be registered', expected };

const identify = (service = '', name = '') => ({ id: `${service}|${name}`, ref: name, attributes: {} });

function placeOf(id: string) {
  const [ServiceId, InstanceId] = id.split('|');
  return { ServiceId, InstanceId };
}

const getInstance = async (aws: Aws, id: string) =>
  (await aws.sendIfExists(cloudMap, new GetInstanceCommand(placeOf(id))))?.Instance;

/** Makes the instance, or replaces its attributes. */
const register = (aws: Aws, id: string, { InstanceAttributes }: Instance) =>
  aws.send(cloudMap, new RegisterInstanceCommand({ ...placeOf(id), Attributes: textMap(InstanceAttributes) }));

export const instance = defineProvider<Instance, InstanceAttribute>({
  type: 'AWS::ServiceDiscovery::Instance',
  identity: { by: 'name', property: 'InstanceId', generated: { maxLength: 63 }, within: ['ServiceId'] },
  ref: 'ready',
  attributes: {},
  servedBy: 'ServiceId',
  createdWith: ['ServiceId', 'InstanceId', 'InstanceAttributes'],
  facets: [
    facetsOf<Instance>().together(['InstanceAttributes'], async ({ aws, id, properties }) =>
      finished(aws, await register(aws, id, properties), REGISTERING),
    ),
  ],

  async create({ aws, name, properties }) {
    const made = identify(properties.ServiceId, name);
    await created(aws, await register(aws, made.id, properties), REGISTERING);
    return made;
  },

  async read({ aws, id }) {
    const live = await getInstance(aws, id);
    const place = placeOf(id);
    return (
      live && { ...identify(place.ServiceId, live.Id), properties: { ...place, InstanceAttributes: live.Attributes } }
    );
  },

  async find({ aws, name, properties }) {
    const wanted = identify(properties.ServiceId, name);
    return (await getInstance(aws, wanted.id)) && wanted;
  },

  async list({ aws }) {
    const lists = (await services(aws)).map(({ Id: ServiceId }) =>
      aws.all(
        cloudMap,
        (NextToken) => new ListInstancesCommand({ ServiceId, NextToken }),
        (page) => [page.Instances?.map(({ Id }) => identify(ServiceId, Id).id), page.NextToken],
      ),
    );
    return (await allFinished(lists)).flat();
  },

  async delete({ aws, id }) {
    const started = await aws.sendIfExists(cloudMap, new DeregisterInstanceCommand(placeOf(id)));
    if (started) await finished(aws, started, { waitingFor: 'the instance to be deregistered', expected });
  },
});

// What metric alarms and composite alarms have in common: one space of names, and one call that replaces all but tags.
import { DeleteAlarmsCommand, DescribeAlarmsCommand } from '@aws-sdk/client-cloudwatch';
import type { Aws } from '../../aws/aws.ts';
import { cloudWatch } from '../../aws/services/cloudwatch.ts';
import { arnOf, type Environment } from '../../core/environment.ts';
import { sameJson } from '../../core/json.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick, unlessEmpty } from '../parts/shapes.ts';
import { type Tag, tagList } from '../parts/tags.ts';
import type { Context, Creation, Existing, Physical, PropertyOf } from '../provider.ts';
import { liveTags, tagsAt } from './tags.ts';

interface Named {
  AlarmName?: string;
  Tags?: unknown;
}

interface AlarmKind<Properties> {
  readonly kind: 'MetricAlarm' | 'CompositeAlarm';
  readonly settings: readonly PropertyOf<Properties>[];
  put(aws: Aws, input: Omit<Properties, keyof Named> & { AlarmName: string; Tags?: Tag[] }): Promise<unknown>;
}

const alarmArn = (environment: Environment, name: string) => arnOf(environment, 'cloudwatch', `alarm:${name}`);

function identify(environment: Environment, id: string): Physical<'Arn'> {
  return { id, ref: id, attributes: { Arn: alarmArn(environment, id) } };
}

const describe = (aws: Aws, AlarmTypes: AlarmKind<Named>['kind'][], AlarmNames?: string[]) =>
  aws.all(
    cloudWatch,
    (NextToken) => new DescribeAlarmsCommand({ AlarmTypes, AlarmNames, NextToken }),
    (page) => [[...(page.MetricAlarms ?? []), ...(page.CompositeAlarms ?? [])], page.NextToken],
  );

export function alarmOfKind<Properties extends Named>(alarm: AlarmKind<Properties>) {
  const { kind, settings } = alarm;

  function put(aws: Aws, AlarmName: string, properties: Properties, Tags?: Tag[]) {
    // Empty means unset, but CloudWatch refuses empty text, and `Metrics: []` beside a single metric.
    const given = settings.filter((name) => properties[name] !== '' && !sameJson(properties[name], []));
    return alarm.put(aws, { ...(pick(properties, given) as Properties), AlarmName, Tags });
  }

  const definition = facetsOf<Properties>().together(settings, async ({ aws, id, properties }) => {
    await put(aws, id, properties);
  });

  return {
    identity: { by: 'name', property: 'AlarmName', generated: { maxLength: 255 } },
    ref: 'accepted',
    attributes: { Arn: { from: 'accepted' } },
    createdWith: ['AlarmName', 'Tags', ...settings],
    facets: [definition, tagsAt<Properties>(alarmArn)],

    async create({ aws, environment, name, properties }: Creation<Properties>) {
      await put(aws, name, properties, unlessEmpty(tagList(properties.Tags)));
      return identify(environment, name);
    },

    async read({ aws, environment, id }: Existing<Properties>) {
      const [live] = await describe(aws, [kind], [id]);
      if (!live) return undefined;
      const Tags = await liveTags(aws, alarmArn(environment, id));
      const properties = { ...pick(live as Properties, settings), AlarmName: id, Tags } as Properties;
      return { ...identify(environment, id), properties };
    },

    async find({ aws, environment, name }: Creation<Properties>) {
      const [live] = await describe(aws, ['MetricAlarm', 'CompositeAlarm'], [name]);
      return live && identify(environment, name);
    },

    list: async ({ aws }: Context) => (await describe(aws, [kind])).flatMap(({ AlarmName }) => AlarmName ?? []),

    async delete({ aws, id }: Existing<Properties>) {
      await aws.sendIfExists(cloudWatch, new DeleteAlarmsCommand({ AlarmNames: [id] }));
    },
  } as const;
}

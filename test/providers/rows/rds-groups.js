import { EC2 } from '@aws-sdk/client-ec2';
import { RDS } from '@aws-sdk/client-rds';
import { ifExists, tags, uniqueName } from '../../support/aws.js';
import { givenNetwork } from '../../support/ec2.js';
import { step } from '../steps.js';

const tagsAt = async (sandbox, ResourceName) =>
  (await sandbox.client(RDS).listTagsForResource({ ResourceName })).TagList;

const subnetGroup = {
  type: 'AWS::RDS::DBSubnetGroup',
  async given(sandbox) {
    const network = await givenNetwork(sandbox);
    const third = { VpcId: network.vpc, CidrBlock: '10.0.2.0/24', AvailabilityZone: 'us-east-1c' };
    return { ...network, subnetC: (await sandbox.client(EC2).createSubnet(third)).Subnet.SubnetId };
  },
  steps: ({ subnetA, subnetB, subnetC }) => [
    step({}, { DBSubnetGroupDescription: 'one', SubnetIds: [subnetA, subnetB], Tags: tags({ team: 'a' }) }),
    step({}, { DBSubnetGroupDescription: 'two', SubnetIds: [subnetA, subnetC], Tags: tags({ team: 'b' }) }),
    step({}, { DBSubnetGroupDescription: 'two', SubnetIds: [subnetA, subnetC] }, { live: { Tags: [] } }),
  ],
  replacement: ({ subnetA, subnetB }) => ({
    DBSubnetGroupName: uniqueName('Named'),
    DBSubnetGroupDescription: 'one',
    SubnetIds: [subnetA, subnetB],
  }),
  async observe(sandbox, { id }) {
    const live = (await ifExists(sandbox.client(RDS).describeDBSubnetGroups({ DBSubnetGroupName: id })))
      ?.DBSubnetGroups[0];
    return (
      live && {
        ...live,
        SubnetIds: live.Subnets.map((subnet) => subnet.SubnetIdentifier),
        Tags: await tagsAt(sandbox, live.DBSubnetGroupArn),
      }
    );
  },
};

/** More than one call can carry. */
const MANY = Object.fromEntries(Array.from({ length: 22 }, (_, n) => [`custom.setting_${n}`, String(n)]));

const parameterGroup = (kind) => ({
  type: `AWS::RDS::${kind}ParameterGroup`,
  steps() {
    const base = { Description: 'tuning', Family: 'postgres16' };
    const set = (Parameters, methods, more) => ({
      properties: { ...base, Parameters, ...more },
      live: {
        Tags: [],
        ...more,
        values: Object.entries(Parameters).map(([name, value]) => [name, String(value)]),
        methods,
      },
    });
    return [
      set(
        { ...MANY, work_mem: '64', shared_buffers: '1024' },
        { work_mem: 'immediate', shared_buffers: 'pending-reboot' },
        { Tags: tags({ team: 'a' }) },
      ),
      { ...set({ work_mem: 128 }, {}, { Tags: tags({ team: 'b' }) }), unread: ['Parameters'] },
      kind === 'DB' ? { properties: base, live: { values: [], Tags: [] } } : set({}, {}),
    ];
  },
  replacement: () => ({
    [`${kind}ParameterGroupName`]: uniqueName('Named'),
    Description: 'tuning',
    Family: 'postgres17',
    Parameters: {},
  }),
  async observe(sandbox, { id }) {
    const [rds, named] = [sandbox.client(RDS), { [`${kind}ParameterGroupName`]: id }];
    const live = (await ifExists(rds[`describe${kind}ParameterGroups`](named)))?.[`${kind}ParameterGroups`][0];
    if (!live) return undefined;
    const { Parameters } = await rds[`describe${kind}Parameters`]({ ...named, Source: 'user' });
    return {
      values: Parameters.map(({ ParameterName, ParameterValue }) => [ParameterName, ParameterValue]),
      methods: Object.fromEntries(Parameters.map(({ ParameterName, ApplyMethod }) => [ParameterName, ApplyMethod])),
      Tags: await tagsAt(sandbox, live[`${kind}ParameterGroupArn`]),
    };
  },
});

export const rows = [subnetGroup, parameterGroup('DB'), parameterGroup('DBCluster')];

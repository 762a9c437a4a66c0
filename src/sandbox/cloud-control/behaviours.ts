// The types that have no direct provider, and for which being remembered is not enough.
import { arnOf } from '../../core/environment.ts';
import { textOf } from './model.ts';
import type { Behaviour } from './remembering-handler.ts';
import { graphCluster, volume, warehouse } from './stores.ts';

/** Each update registers a revision, which has an ARN of its own. */
const jobDefinition: Behaviour = {
  create: async ({ JobDefinitionName = `job-${crypto.randomUUID()}` }, { environment }) => ({
    JobDefinitionName,
    JobDefinitionArn: arnOf(environment, 'batch', `job-definition/${textOf(JobDefinitionName)}:1`),
  }),
  update: async ({ JobDefinitionArn }) => ({
    JobDefinitionArn: textOf(JobDefinitionArn).replace(/\d+$/, (revision) => String(Number(revision) + 1)),
  }),
};

const webAclOrPart = (kind: string): Behaviour => ({
  async create({ Name = `${kind}-${crypto.randomUUID()}`, Scope }, { environment }) {
    const Id = crypto.randomUUID();
    const reach = Scope === 'CLOUDFRONT' ? 'global' : 'regional';
    return { Name, Id, Arn: arnOf(environment, 'wafv2', `${reach}/${kind}/${textOf(Name)}/${Id}`) };
  },
});

export const BEHAVIOURS: Readonly<Record<string, Behaviour>> = {
  'AWS::Batch::JobDefinition': jobDefinition,
  'AWS::EC2::Volume': volume,
  'AWS::Neptune::DBCluster': graphCluster,
  'AWS::Redshift::Cluster': warehouse,
  'AWS::WAFv2::IPSet': webAclOrPart('ipset'),
  'AWS::WAFv2::RegexPatternSet': webAclOrPart('regexpatternset'),
  'AWS::WAFv2::RuleGroup': webAclOrPart('rulegroup'),
  'AWS::WAFv2::WebACL': webAclOrPart('webacl'),
};

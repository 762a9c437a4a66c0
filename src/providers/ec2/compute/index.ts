import { flowLog } from './flow-log.ts';
import { instance } from './instance/instance.ts';
import { launchTemplate } from './launch-template.ts';
import { networkAclAssociation } from './network-acl-association.ts';
import { networkAclEntry } from './network-acl-entry.ts';
import { networkAcl } from './network-acl.ts';
import { vpcEndpoint } from './vpc-endpoint.ts';

export const computeProviders = [
  instance,
  launchTemplate,
  vpcEndpoint,
  flowLog,
  networkAcl,
  networkAclEntry,
  networkAclAssociation,
];

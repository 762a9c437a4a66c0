import { securityGroup } from './security-group.ts';
import { egress, ingress } from './standalone-rule.ts';

export const securityProviders = [securityGroup, ingress, egress];

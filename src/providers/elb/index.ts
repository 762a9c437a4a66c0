import { listenerCertificate } from './listener-certificate.ts';
import { listenerRule } from './listener-rule.ts';
import { listener } from './listener.ts';
import { loadBalancer } from './load-balancer.ts';
import { targetGroup } from './target-group.ts';

export const providers = [loadBalancer, targetGroup, listener, listenerRule, listenerCertificate];

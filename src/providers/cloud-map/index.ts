import { instance } from './instance.ts';
import { httpNamespace, privateDnsNamespace, publicDnsNamespace } from './namespaces.ts';
import { service } from './service.ts';

export const providers = [privateDnsNamespace, publicDnsNamespace, httpNamespace, service, instance];

// No object in AWS, only entries in a listener's list. `create` makes no call, so each is part of a reversible change.
import {
  AddListenerCertificatesCommand,
  DescribeListenerCertificatesCommand,
  RemoveListenerCertificatesCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Aws } from '../../aws/aws.ts';
import { elb } from '../../aws/services/elb.ts';
import { allFinished } from '../../core/collections.ts';
import type {
  ListenerCertificate,
  ListenerCertificateAttribute,
} from '../../schema/generated/aws-elasticloadbalancingv2.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import type { Creation, Existing } from '../provider.ts';
import { listenerArns } from './listings.ts';

type Certificate = ListenerCertificate['Certificates'][number];
/** Straight after the create, it has no certificates yet. */
type Entries = { ListenerArn: string; Certificates?: Certificate[] };

const claim = (listener: string, { CertificateArn }: Certificate) => `${listener}|${CertificateArn}`;
const claims = ({ ListenerArn, Certificates = [] }: Entries) =>
  Certificates.map((certificate) => claim(ListenerArn, certificate));

const named = (id: string) => ({ id, ref: id, attributes: { Id: id } });
const identify = ({ properties, token }: Creation<ListenerCertificate>) => named(claims(properties)[0] ?? token);

/** Without the default certificate, which is part of the listener. */
const certificatesOf = (aws: Aws, ListenerArn: string) =>
  aws.all(
    elb,
    (Marker) => new DescribeListenerCertificatesCommand({ ListenerArn, Marker }),
    (page) => [page.Certificates?.filter(({ IsDefault }) => !IsDefault), page.NextMarker],
  );

async function listed(aws: Aws, { ListenerArn, Certificates = [] }: Entries) {
  const live = await certificatesOf(aws, ListenerArn);
  return Certificates.filter(({ CertificateArn }) => live.some((other) => other.CertificateArn === CertificateArn));
}

async function release(Certificates: Certificate[], { aws, properties, heldByAnother }: Existing<ListenerCertificate>) {
  const { ListenerArn } = properties;
  // One that has become the default cannot be removed.
  for (const certificate of await listed(aws, { ListenerArn, Certificates })) {
    if (heldByAnother(claim(ListenerArn, certificate))) continue;
    await aws.sendIfExists(elb, new RemoveListenerCertificatesCommand({ ListenerArn, Certificates: [certificate] }));
  }
}

export const listenerCertificate = defineProvider<ListenerCertificate, ListenerCertificateAttribute>({
  type: 'AWS::ElasticLoadBalancingV2::ListenerCertificate',
  identity: { by: 'place', within: ['ListenerArn'], shared: true },
  ref: 'ready',
  attributes: { Id: { from: 'ready' } },
  createdWith: ['ListenerArn'],
  facets: [
    facetsOf<ListenerCertificate>().members('Certificates', {
      key: ({ CertificateArn = '' }) => CertificateArn,
      put: (certificate, { aws, properties: { ListenerArn } }) =>
        aws.send(elb, new AddListenerCertificatesCommand({ ListenerArn, Certificates: [certificate] })),
      remove: (certificate, change) => release([certificate], change),
    }),
  ],
  claims,

  create: async (creation) => identify(creation),

  async read({ aws, id, properties }) {
    const Certificates = await listed(aws, properties);
    return Certificates.length > 0 ? { ...named(id), properties: { ...properties, Certificates } } : undefined;
  },

  find: async (creation) =>
    (await listed(creation.aws, creation.properties)).length > 0 ? identify(creation) : undefined,

  async list({ aws }) {
    const lists = (await listenerArns(aws)).map(async (ListenerArn) =>
      claims({ ListenerArn, Certificates: await certificatesOf(aws, ListenerArn) }),
    );
    return (await allFinished(lists)).flat();
  },

  delete: (resource) => release(resource.properties.Certificates, resource),
});

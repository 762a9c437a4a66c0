import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { IAM } from '@aws-sdk/client-iam';
import { uniqueName } from './aws.js';

export const elbOf = (sandbox) => sandbox.client(ElasticLoadBalancingV2);

/** A list of tags or attributes as a map. */
export const asMap = (list = []) => Object.fromEntries(list.map(({ Key, Value }) => [Key, Value]));

/** The ARN of a certificate that needs no validation. */
export async function givenCertificate(sandbox) {
  const { ServerCertificateMetadata } = await sandbox
    .client(IAM)
    .uploadServerCertificate({ ServerCertificateName: uniqueName('site'), CertificateBody: 'body', PrivateKey: 'key' });
  return ServerCertificateMetadata.Arn;
}

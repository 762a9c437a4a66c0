import { ACCOUNT } from './aws.js';

export const certificate = (name) => `arn:aws:acm:us-east-1:${ACCOUNT}:certificate/${name}`;

/** The least that an endpoint needs, in the shape that templates and the API share. */
export const ENDPOINT = {
  ClientCidrBlock: '10.100.0.0/22',
  ServerCertificateArn: certificate('server'),
  AuthenticationOptions: [
    {
      Type: 'certificate-authentication',
      MutualAuthentication: { ClientRootCertificateChainArn: certificate('clients') },
    },
  ],
  ConnectionLogOptions: { Enabled: false },
};

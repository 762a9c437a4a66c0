import { CloudControl } from '@aws-sdk/client-cloudcontrol';
import { cdk } from './project.js';

/** A resource of any type, named as `Service::Noun`. */
export const resource = (scope, id, type, properties) =>
  new cdk.CfnResource(scope, id, { type: `AWS::${type}`, properties });

/** The model of every resource of a type. */
export async function modelsOf(sandbox, type) {
  const { ResourceDescriptions } = await sandbox.client(CloudControl).listResources({ TypeName: `AWS::${type}` });
  return ResourceDescriptions.map(({ Properties }) => JSON.parse(Properties));
}

export const requestsIn = (calls) => calls.filter(({ service, writes }) => service === 'cloudcontrol' && writes);

export const requestNames = (calls) => requestsIn(calls).map(({ operation }) => operation.replace('Resource', ''));

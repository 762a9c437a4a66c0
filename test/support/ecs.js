import { ECS } from '@aws-sdk/client-ecs';
import { uniqueName } from './aws.js';

/** Live tags as a map, without crowfly's own. */
export const tagsOf = (tags = []) =>
  Object.fromEntries(tags.filter(({ key }) => !key.startsWith('crowfly:')).map(({ key, value }) => [key, value]));

export async function givenCluster(sandbox) {
  const clusterName = uniqueName('cluster');
  await sandbox.client(ECS).createCluster({ clusterName });
  return clusterName;
}

/** The ARN of a task definition whose one container is called `web`. */
export async function givenTaskDefinition(sandbox, image, settings = {}) {
  const { taskDefinition } = await sandbox.client(ECS).registerTaskDefinition({
    family: uniqueName('web'),
    containerDefinitions: [{ name: 'web', image, memory: 128 }],
    ...settings,
  });
  return taskDefinition.taskDefinitionArn;
}

/** By its ARN, whatever its status. */
export async function describeService(sandbox, arn) {
  const cluster = arn.split('/')[1];
  return (await sandbox.client(ECS).describeServices({ cluster, services: [arn], include: ['TAGS'] })).services[0];
}

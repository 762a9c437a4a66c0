// Apps that use the built constructs, and questions to ask of their templates.
import { mkdtempSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { inject } from 'vitest';

export const require = createRequire(import.meta.url);
export const cdk = require('aws-cdk-lib');
export const ecs = cdk.aws_ecs;
export const library = require('crowfly/constructs');

export function newScene() {
  const app = new cdk.App({
    outdir: mkdtempSync(join(inject('scratch'), 'constructs-')),
    treeMetadata: false,
    stackTraces: false,
  });
  const stack = new cdk.Stack(app, 'App');
  const vpc = new cdk.aws_ec2.Vpc(stack, 'Vpc', { maxAzs: 2, natGateways: 1 });
  const cluster = new ecs.Cluster(stack, 'Cluster', { vpc });
  function service(name, { scope = stack, container, ...props } = {}) {
    const taskDefinition = new ecs.FargateTaskDefinition(scope, `${name}Task`, { cpu: 512, memoryLimitMiB: 1024 });
    taskDefinition.addContainer('app', {
      image: ecs.ContainerImage.fromRegistry('shop:1'),
      portMappings: [{ containerPort: 80 }],
      ...container,
    });
    return new ecs.FargateService(scope, name, { cluster, taskDefinition, ...props });
  }
  return { app, stack, vpc, cluster, service, synth: () => view(app.synth().getStackByName('App')) };
}

export function view(artifact) {
  const resources = artifact.template.Resources;
  const ids = (type, prefix = '') =>
    Object.keys(resources).filter((id) => resources[id].Type.endsWith(type) && id.startsWith(prefix));
  function id(type, prefix) {
    const found = ids(type, prefix);
    if (found.length !== 1) throw new Error(`Expected one ${type} named ${prefix}, found [${found.join(', ')}]`);
    return found[0];
  }
  // A policy's name is its own logical id, which is no reference.
  const direct = (from) =>
    Object.keys(resources).filter((to) => to !== from && JSON.stringify(resources[from]).includes(`"${to}"`));
  /** All that must exist before a resource. */
  function before(from) {
    const found = new Set(direct(from));
    for (const next of found) for (const further of direct(next)) found.add(further);
    return [...found];
  }
  const rightsOf = (role) =>
    ids('IAM::Policy')
      .map((policy) => resources[policy].Properties)
      .filter(({ Roles }) => Roles.some(({ Ref }) => Ref === role))
      .flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
  return { artifact, ids, id, before, rightsOf, properties: (type, prefix) => resources[id(type, prefix)].Properties };
}

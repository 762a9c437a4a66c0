import { Stack, type aws_ecs as ecs } from 'aws-cdk-lib';
import { mistake, whenComplete } from '../checks.ts';
import { joined } from './joined.ts';

/** Adds a hook beside the app's own, under a strategy for which AWS documents Lambda hooks. */
export function addHook(
  service: ecs.BaseService,
  resource: ecs.CfnService,
  hook: ecs.CfnService.DeploymentLifecycleHookProperty,
): void {
  const settings = resource.deploymentConfiguration as ecs.CfnService.DeploymentConfigurationProperty;
  resource.deploymentConfiguration = {
    ...settings,
    strategy: settings.strategy ?? 'BLUE_GREEN',
    // Blue/green must be given one, and whoever chose no strategy expects no bake.
    bakeTimeInMinutes: settings.bakeTimeInMinutes ?? (settings.strategy ? undefined : 0),
    lifecycleHooks: joined(settings.lifecycleHooks, [hook]),
  };
  whenComplete(resource, () => {
    const balancers = (Stack.of(service).resolve(resource.loadBalancers) ??
      []) as ecs.CfnService.LoadBalancerProperty[];
    if (balancers.some(({ advancedConfiguration }) => !advancedConfiguration)) {
      throw mistake(
        service,
        'a hook migration needs a blue/green, linear or canary deployment, and behind a load balancer those need a second target group. Attach service.loadBalancerTarget({ containerName, alternateTarget }), or use MigrationMode.INIT_CONTAINER.',
      );
    }
  });
}

export function refuseRolling(service: ecs.BaseService, resource: ecs.CfnService): void {
  if ((resource.deploymentConfiguration as ecs.CfnService.DeploymentConfigurationProperty).strategy !== 'ROLLING')
    return;
  throw mistake(
    service,
    'AWS documents Lambda hooks for the BLUE_GREEN, LINEAR and CANARY strategies, not for ROLLING. Remove deploymentStrategy, choose one of those, or use MigrationMode.INIT_CONTAINER.',
  );
}

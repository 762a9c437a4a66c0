import { Annotations, Stack, Token, aws_iam as iam } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { hasType, whenComplete } from '../checks.ts';
import { joined } from './joined.ts';

/** A role with the rights of `original`. What it is granted besides does not reach `original`. */
export function separateRole(scope: Construct, id: string, original: iam.IRole): iam.Role {
  const role = new iam.Role(scope, id, { assumedBy: new iam.ServicePrincipal('ecs-tasks.amazonaws.com') });
  whenComplete(role, () => {
    for (const policy of policiesOf(original)) policy.attachToRole(role);
    if (!hasType(original.node.defaultChild, 'AWS::IAM::Role')) {
      Annotations.of(role).addWarningV2(
        'crowfly:importedRoleRights',
        `${original.node.path} is imported, so the migration's role gets only the rights that this app grants it. Grant the migration whatever else it needs.`,
      );
      return;
    }
    const from = original.node.defaultChild as iam.CfnRole;
    const to = role.node.defaultChild as iam.CfnRole;
    to.managedPolicyArns = Token.asList(joined(from.managedPolicyArns, to.managedPolicyArns));
    to.policies = joined(from.policies, to.policies);
    to.permissionsBoundary ??= from.permissionsBoundary;
  });
  return role;
}

function policiesOf(role: iam.IRole): (iam.Policy | iam.ManagedPolicy)[] {
  const stack = Stack.of(role);
  const text = (value: unknown) => JSON.stringify(stack.resolve(value));
  return stack.node.findAll().filter((construct): construct is iam.Policy | iam.ManagedPolicy => {
    const resource = construct.node.defaultChild;
    if (!('attachToRole' in construct) || !hasType(resource, /^AWS::IAM::(Managed)?Policy$/)) return false;
    if (Stack.of(construct) !== stack) return false;
    const holders = (stack.resolve((resource as iam.CfnPolicy).roles) ?? []) as unknown[];
    return holders.some((holder) => text(holder) === text(role.roleName));
  });
}

// Decides what each resource waits for. docs/architecture.md gives the rules in prose.
import { entryOf, unique } from '../core/collections.ts';
import { reachable } from '../core/graph.ts';
import { own, sameJson } from '../core/json.ts';
import { latestProperties } from '../core/stack-state.ts';
import type { Moment } from '../core/traits.ts';
import { isKnown } from '../core/value.ts';
import { serviceKey } from '../schema/resource-schema.ts';
import type { PlannedResource, PlannedStack, Read } from './planned.ts';

const ROLE = 'AWS::IAM::Role';
const TOPIC = 'AWS::SNS::Topic';
/** What code needs although nothing refers to it, and the type that each is attached to. */
const ATTACHED_TO: Readonly<Record<string, string>> = {
  'AWS::IAM::Policy': ROLE,
  'AWS::IAM::ManagedPolicy': ROLE,
  'AWS::IAM::RolePolicy': ROLE,
  // A function that runs before its log group exists makes one, and the name is then taken.
  'AWS::Logs::LogGroup': 'AWS::Lambda::Function',
  'AWS::SNS::Subscription': TOPIC,
  'AWS::Lambda::Permission': TOPIC,
};
/** A reference to one of these leads on to code: to a function through its alias, or from one function to the next. */
const CODE_SERVICES = new Set(['aws-lambda', 'aws-stepfunctions']);

/**
 * `DependsOn` edges that CDK adds only in case, by consumer. A new function runs no code, and where Lambda does check
 * the role at creation, the call is retried.
 */
const DEFENSIVE_DEPENDENCIES: Readonly<Record<string, readonly string[]>> = {
  'AWS::Lambda::Function': [ROLE, 'AWS::IAM::Policy'],
};

export function momentOf({ target: { provider }, attribute }: Read): Moment {
  if (attribute === undefined) return provider.ref;
  const traits = own(provider.attributes, attribute);
  return typeof traits === 'object' ? traits.from : 'ready';
}

/** False for a new logical id that gives the name of one of the stack's resources, and so takes that one over. */
function isNew({ action, replacement, provider: { identity, type }, wanted, stack }: PlannedResource): boolean {
  if (action !== 'create' && !replacement?.certain) return false;
  if (identity.by !== 'name' || wanted[identity.property] === undefined) return true;
  const naming = [identity.property, ...(identity.within ?? [])];
  return ![...stack.state.resources.values(), ...stack.state.retired].some(
    (record) => record.type === type && naming.every((name) => sameJson(latestProperties(record)[name], wanted[name])),
  );
}

/** Whether something already serving can reach the resource as soon as this run has written it. */
function isLive(resource: PlannedResource): boolean {
  const { provider, wanted } = resource;
  if (!isNew(resource)) return true;
  // What this run makes is unknown at planning, so a known source is one that is already there.
  const source = provider.servedBy === undefined ? undefined : wanted[provider.servedBy];
  return source !== undefined && isKnown(source);
}

function addTemplateEdges(consumer: PlannedResource): void {
  const live = isLive(consumer);
  const defensive = own(DEFENSIVE_DEPENDENCIES, consumer.resource.type) ?? [];
  for (const read of consumer.reads) {
    const moment = consumer.provider.needsReady ? 'ready' : momentOf(read);
    consumer.edges.push({ target: read.target, waitsFor: live ? 'all-ready' : moment });
  }
  for (const target of consumer.dependsOn) {
    consumer.edges.push({
      target,
      waitsFor: !live && defensive.includes(target.resource.type) ? 'accepted' : 'all-ready',
    });
  }
}

function addStackEdges({ resources, upstream }: PlannedStack): void {
  const consumers = [...resources.values()];
  for (const producer of upstream) {
    const referenced = consumers.some(({ reads }) => reads.some(({ target }) => target.stack === producer.stack));
    for (const { action, provider, afterStacks } of consumers) {
      const cautious =
        !referenced || action !== 'create' || (provider.runsCode !== undefined && provider.runsCode !== 'when-called');
      if (cautious && action !== 'none') afterStacks.push(producer);
    }
  }
}

const targetsOf = ({ reads }: PlannedResource) => reads.map(({ target }) => target);

/** Records the edge, so that the target outlives the consumer's Delete. */
function keepUntilDeleted(consumer: PlannedResource, target: PlannedResource): void {
  if (target.stack !== consumer.stack) return;
  const dependencies = unique([...consumer.declaration.dependencies, target.resource.logicalId]).sort();
  consumer.declaration = { ...consumer.declaration, dependencies };
}

/** Code needs its role's policies and the like, whether or not the template says so. */
function addAttachmentEdges(
  consumer: PlannedResource,
  attachments: ReadonlyMap<PlannedResource, PlannedResource[]>,
): void {
  const { runsCode } = consumer.provider;
  // A handler runs at deletion too, so its edges matter even when nothing changes.
  if (!runsCode || (consumer.action === 'none' && runsCode !== 'as-handler')) return;
  if (runsCode === 'when-called' && !isLive(consumer)) return;
  const isTopic = ({ resource }: PlannedResource) => resource.type === TOPIC;
  const attachedTo = (hosts: PlannedResource[]) => hosts.flatMap((host) => attachments.get(host) ?? []);
  // A request to a topic is lost unless its handler is listening.
  const listeners = runsCode === 'as-handler' ? attachedTo(targetsOf(consumer).filter(isTopic)) : [];
  const code = reachable([consumer, ...listeners], (node) =>
    targetsOf(node).filter(({ resource }) => CODE_SERVICES.has(serviceKey(resource.type))),
  );
  const used = [...code].flatMap(targetsOf).filter((target) => !isTopic(target));
  for (const need of new Set([...listeners, ...attachedTo(used)])) {
    const needsConsumer = reachable([need], ({ edges }) => edges.map(({ target }) => target)).has(consumer);
    if (needsConsumer) continue;
    consumer.edges.push({ target: need, waitsFor: 'ready' });
    if (runsCode === 'as-handler') keepUntilDeleted(consumer, need);
  }
}

/**
 * CDK's permission for a REST API to call a function names the stage, so the template puts it after the stage has moved
 * to that function. The name of a stage that stays is known already, and the stage waits for the permission instead.
 */
function permitBeforeServing(permission: PlannedResource): void {
  if (permission.resource.type !== 'AWS::Lambda::Permission' || permission.action === 'none') return;
  for (const stage of new Set(targetsOf(permission))) {
    const stays = stage.resource.type === 'AWS::ApiGateway::Stage' && stage.action === 'update';
    if (!stays || stage.stack !== permission.stack || permission.dependsOn.includes(stage)) continue;
    const others = permission.edges.filter(({ target }) => target !== stage);
    const needed = reachable(
      others.map(({ target }) => target),
      ({ edges }) => edges.map(({ target }) => target),
    );
    if (needed.has(stage)) continue;
    permission.edges.splice(0, Infinity, ...others);
    stage.edges.push({ target: permission, waitsFor: 'ready' });
  }
}

/** What grants permissions to the code that an update of `resource` puts to work: its own, or new code behind it. */
export function permissionsBehind(resource: PlannedResource): PlannedResource[] {
  const isIam = ({ provider }: PlannedResource) => serviceKey(provider.type) === 'aws-iam';
  if (isIam(resource)) return [];
  const exposed = reachable([resource], (node) => targetsOf(node).filter((target) => isNew(target) && !isIam(target)));
  return [...exposed]
    .filter(({ provider }) => provider.runsCode === 'when-called')
    .flatMap(({ edges }) => edges.map(({ target }) => target));
}

export function addEdges(stacks: readonly PlannedStack[]): void {
  // It grows stack by stack, so that nothing waits for a stack that comes after its own.
  const attachments = new Map<PlannedResource, PlannedResource[]>();
  for (const stack of stacks) {
    const resources = [...stack.resources.values()];
    resources.forEach(addTemplateEdges);
    addStackEdges(stack);
    for (const attachment of resources) {
      const hosts = targetsOf(attachment).filter(
        ({ resource }) => resource.type === own(ATTACHED_TO, attachment.resource.type),
      );
      for (const host of hosts) entryOf(attachments, host, () => []).push(attachment);
    }
    for (const resource of resources) addAttachmentEdges(resource, attachments);
    resources.forEach(permitBeforeServing);
  }
}

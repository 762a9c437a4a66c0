// No two rules of a listener share a priority, even for a moment, so rules that trade places must move in one call.
import { SetRulePrioritiesCommand } from '@aws-sdk/client-elastic-load-balancing-v2';
import { elb } from '../../aws/services/elb.ts';
import { MINUTE } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { ListenerRule } from '../../schema/generated/aws-elasticloadbalancingv2.ts';
import type { Change } from '../provider.ts';
import { rulesOf } from './listings.ts';
import { listenerOfRule } from './names.ts';

/** How long a rule waits for another of the app's to leave its priority. */
const PATIENCE = MINUTE;

/** Held by a rule for the priority that it has, and for that of each unfinished update. */
export const priorityClaim = (arn: string, priority: number) => `${arn} at ${priority}`;

/** The moves that bring the rule to its priority, or undefined while a rule that is not part of its ring has that. */
function movesFor({ id, properties, heldByAnother }: Change<ListenerRule>, holders: ReadonlyMap<number, string>) {
  const moves = new Map([[id, properties.Priority]]);
  for (let next = holders.get(properties.Priority); next !== undefined && next !== id;) {
    const rule = next;
    const [priority, holder] =
      [...holders].find(([place, other]) => other !== rule && heldByAnother(priorityClaim(rule, place))) ?? [];
    if (priority === undefined || [...moves.values()].includes(priority)) return undefined;
    moves.set(rule, priority);
    next = holder;
  }
  return [...moves].map(([RuleArn, Priority]) => ({ RuleArn, Priority }));
}

const priorityTaken = (priority: number, holder: string, isOurs: boolean) =>
  new CrowflyError({
    code: 'name-taken',
    summary: `another rule of the listener has priority ${priority}`,
    detail: `That is ${holder}, which ${isOurs ? 'has not moved away' : 'this app did not create'}.`,
    next: isOurs
      ? 'give each rule its own priority. If the other is leaving or moving, deploy that change first.'
      : 'choose another priority, or delete the other rule.',
  });

export async function setPriority(change: Change<ListenerRule>): Promise<void> {
  const { aws, id, properties } = change;
  const listener = listenerOfRule(id);
  const since = aws.clock.now();
  async function tryToMove() {
    const rules = await rulesOf(aws, listener);
    const holders = new Map(rules.map(({ Priority, RuleArn = '' }) => [Number(Priority), RuleArn]));
    const holder = holders.get(properties.Priority) ?? '';
    if (holder === id) return true;
    const RulePriorities = movesFor(change, holders);
    if (RulePriorities) return aws.send(elb, new SetRulePrioritiesCommand({ RulePriorities }));
    const isOurs = change.heldByAnother(holder);
    if (isOurs && aws.clock.now() - since < PATIENCE) return false;
    throw priorityTaken(properties.Priority, holder, isOurs);
  }
  await aws.until({ waitingFor: `another rule to leave priority ${properties.Priority}`, expected: 2 * PATIENCE }, () =>
    aws.exclusively(`priorities of ${listener}`, tryToMove),
  );
}

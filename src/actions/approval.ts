import { certainLossProblems, dataLossesIn } from '../core/data-loss.ts';
import { CrowflyError, throwIfAny } from '../core/errors.ts';
import type { Emit, Host, Question } from '../core/events.ts';
import type { Plan } from '../core/plan.ts';
import { StateConflict } from '../state/store.ts';

const MOST_PLANS = 10;

export async function obtainApproval(host: Host | undefined, question: Question): Promise<void> {
  if (!host?.ask) {
    throw new CrowflyError({
      code: 'approval-needed',
      summary: `this ${question.question} needs approval, and there is no terminal to ask in`,
      detail: question.question === 'deploy' ? question.securityChanges : undefined,
      next: question.question === 'deploy' ? 'pass --yes, or --require-approval never.' : 'pass --yes.',
    });
  }
  if (!(await host.ask(question)))
    throw new CrowflyError({ code: 'declined', summary: `the ${question.question} was declined` });
}

/** Says whether the plan's changes may delete data. Throws if one is sure to, and may not. */
export async function obtainDataLossConsent(host: Host | undefined, plan: Plan): Promise<boolean> {
  const resources = dataLossesIn(plan);
  if (resources.length === 0) return false;
  if (await host?.ask?.({ question: 'data-loss', plan, resources })) return true;
  throwIfAny(resources.flatMap(certainLossProblems));
  return false;
}

/** A plan holds only for the state that it was made from. If another run gets in first, plan, and ask, again. */
export async function planningAgainIfStale<T>(emit: Emit, attempt: () => Promise<T>): Promise<T> {
  for (let plans = 1; plans <= MOST_PLANS; plans++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof StateConflict)) throw error;
      emit({ event: 'notice', level: 'info', message: 'Another run changed the state; planning again' });
    }
  }
  throw new CrowflyError({
    code: 'locked',
    summary: 'other runs keep changing the stack',
    next: 'try again when they are done.',
  });
}

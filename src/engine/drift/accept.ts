import type { ResourceRecord } from '../../core/stack-state.ts';
import { livesOn } from '../../plan/attachments.ts';
import { describeType } from '../../plan/inputs.ts';
import type { Run } from '../run.ts';
import type { Drifted } from './survey.ts';

/** The custom resources that did their work on this one. No read shows that it has gone too. */
export function helpersOn(run: Run, { stack, record: host }: Drifted): ResourceRecord[] {
  return [...stack.state.resources.values()].filter((record) => {
    const type = describeType(run.catalog, record.type);
    return type.provider.unreadable !== undefined && livesOn({ ...type, record }, host);
  });
}

/** Makes the working state say what AWS has, so that a plan leads from there to the template. */
export function accept(run: Run, finding: Drifted): void {
  const { stack, record } = finding;
  if (finding.status === 'changed') return stack.put({ ...record, properties: finding.actual, attempts: undefined });
  for (const { logicalId } of [record, ...helpersOn(run, finding)]) stack.state.resources.delete(logicalId);
  stack.journal.changed();
}

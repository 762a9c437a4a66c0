import { expect, test } from 'vitest';
import { useSubjects } from './subject.js';

const { sandbox, subject, staging } = useSubjects();

/** Does `work` just after the next call to `operation` has been answered. */
const afterNext = (operation, work) =>
  staging(operation, [
    async (_, forward) => {
      const reply = await forward();
      await work();
      return reply;
    },
  ]);

const statusesOf = (name) => sandbox.calls.filter(({ operation }) => operation === name).map(({ status }) => status);

test('alarms that only the text of a rule ties together come and go in any order', async () => {
  const alarms = await subject('AWS::CloudWatch::CompositeAlarm');
  let inner;
  afterNext('PutCompositeAlarm', async () => (inner = await alarms.make({ AlarmName: 'inner', AlarmRule: 'FALSE' })));
  const outer = await alarms.make({ AlarmRule: 'ALARM(inner)' });
  expect(statusesOf('PutCompositeAlarm')).toEqual([400, 200, 200]);

  afterNext('DeleteAlarms', () => alarms.delete(outer));
  await alarms.delete(inner);
  expect(statusesOf('DeleteAlarms')).toEqual([400, 200, 200]);
  expect(await alarms.list()).toEqual([]);
});

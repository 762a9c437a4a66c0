import { expect, test } from 'vitest';
import { planLines } from '../../src/cli/render/plan.ts';
import { Unknown } from '../../src/core/value.ts';
import { change, planOf, text } from './samples.js';

const drawn = (plan, layout) => `\n${text(planLines(plan, { width: 100, ...layout }))}`;
const replacement = { because: ['FifoQueue'], certain: true, deleteFirst: false, oldCopy: 'delete' };

test('shows every kind of change by construct path', () => {
  const plan = planOf(
    [
      change('replace', 'Jobs', 'SQS::Queue', {
        stateful: true,
        replacement,
        changes: [{ path: 'FifoQueue', after: true }],
      }),
      change('update', 'Api/Handler', 'Lambda::Function', { changes: [{ path: 'Timeout', before: 3, after: 10 }] }),
      change('update', 'Worker', 'Lambda::Function', {
        changes: [
          { path: 'Environment.Variables.QUEUE', before: 'jobs', after: new Unknown('Jobs1A2B.QueueName') },
          { path: 'Description', before: 'old' },
          { path: 'Code.ZipFile', before: 'a\nb\nc', after: 'a\nB\nc' },
        ],
      }),
      change('create', 'Alerts', 'SNS::Topic', { after: { DisplayName: 'hidden in a deploy' } }),
      change('delete', 'Old', 'DynamoDB::Table', { stateful: true }),
      change('retain', 'Files', 'S3::Bucket', { stateful: true }),
    ],
    {
      outputs: [{ path: 'Url', after: new Unknown('https://${Jobs1A2B}/Jobs1A2B') }],
      settings: [{ path: 'Parameters.Password', before: '{{resolve:crowfly:a}}', after: '{{resolve:crowfly:b}}' }],
    },
  );
  expect(drawn(plan)).toBe(`
Shop (111122223333, eu-west-1)
  +    Alerts       SNS::Topic
  ~    Api/Handler  Lambda::Function  ~ Timeout: 3 -> 10
  /    Files        S3::Bucket        stays in AWS, no longer managed
  +/-  Jobs         SQS::Queue        will be replaced, because of FifoQueue; its data is lost
          + FifoQueue: true
  -    Old          DynamoDB::Table   its data is lost
  ~    Worker       Lambda::Function
          ~ Environment.Variables.QUEUE: "jobs" -> \${Jobs.QueueName} (known after apply)
          - Description: "old"
          ~ Code.ZipFile:
              from line 2
              - b
              + B
  Settings
    ~ Parameters.Password: "****" -> "****"
  Outputs
    + Url: "https://\${Jobs}/Jobs1A2B"

1 to create, 2 to update, 1 to replace, 1 to delete, 1 to retain
`);
});

test.each([
  [{ certain: false }, 'may be replaced, because of FifoQueue; its data would be lost', '1 that may be replaced'],
  [{ deleteFirst: true }, 'the old one is deleted first; its data is lost', '-/+'],
  [{ oldCopy: 'retain' }, 'FifoQueue; the old one is retained, with its data\n', '1 to replace'],
])('explains a replacement with %o', (more, note, other) => {
  const plan = planOf([
    change('replace', 'Q', 'SQS::Queue', { stateful: true, replacement: { ...replacement, ...more } }),
  ]);
  expect(drawn(plan, { width: 200 })).toContain(note);
  expect(drawn(plan, { width: 200 })).toContain(other);
});

test("lists a new resource's properties, breaking up only what does not fit", () => {
  const after = { Name: 'n', Document: { Version: '1', Statement: [{ Action: ['s3:GetObject', 's3:PutObject'] }] } };
  expect(drawn(planOf([change('create', 'P', 'IAM::Policy', { after })]), { width: 72, properties: true })).toContain(`
          Name: "n"
          Document:
            Version: "1"
            Statement: [{ Action: ["s3:GetObject", "s3:PutObject"] }]
`);
});

test('never cuts a value that changes', () => {
  const changes = [{ path: 'Value', before: `${'x'.repeat(500)}1`, after: `${'x'.repeat(500)}2` }];
  expect(drawn(planOf([change('update', 'P', 'SSM::Parameter', { changes })]))).toMatch(/x1"\n.*x2"\n/);
});

test('mentions a stack without changes only on request', () => {
  expect(drawn(planOf([]))).toBe('\n');
  expect(drawn(planOf([]), { unchanged: true })).toBe('\nShop (111122223333, eu-west-1) has no changes\n');
});

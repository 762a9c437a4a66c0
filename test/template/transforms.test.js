import { expect, test } from 'vitest';
import { bind, described, fn, queue, ref, scopeOf } from './world.js';

/** Binds a queue whose property `It` is `expression`, under a transform that puts `rewrite(It, request)` there. */
function transformedBy(rewrite, expression, Transform = 'AWS::Serverless-2016-10-31') {
  const scope = scopeOf({ ssm: { stage: 'prod' } });
  scope.transform = (request) => ({
    ...request.template,
    Resources: { R: queue({ It: rewrite(request.template.Resources.R.Properties.It, request) }) },
  });
  const Parameters = {
    Stage: { Type: 'AWS::SSM::Parameter::Value<String>', Default: 'stage' },
    Secret: { Type: 'String', NoEcho: true, Default: 'hunter2' },
  };
  const { resources } = bind({ Transform, Parameters, Resources: { R: queue({ It: expression }) } }, { scope });
  return resources.get('R').properties(scope).It;
}

const valueOf = ({ Ref }, { parameters }) => parameters[Ref];

test('a transform sees parameters as looked up, and nothing that CloudFormation would try to look up', () => {
  expect(transformedBy(valueOf, ref('Stage'))).toBe('prod');
  const lookups = [fn('ImportValue', 'x'), '{{resolve:ssm:stage}}'];
  const watching = (sent) => {
    expect(JSON.stringify(sent)).not.toMatch(/ImportValue|\{\{resolve/);
    return sent;
  };
  expect(transformedBy(watching, lookups)).toEqual(['imported x', 'prod']);
});

test('a placeholder that a transform builds into text is put back, or refused where no expression can stand', () => {
  expect(transformedBy((...sent) => `<${valueOf(...sent)}>`, fn('ImportValue', 'x'))).toBe('<imported x>');
  expect(described(() => transformedBy((...sent) => ({ [valueOf(...sent)]: 1 }), ref('Secret')))).toEqual([
    expect.stringMatching(/^needed-by-transform: .*"Ref":"Secret"/),
  ]);
});

test("the user's own macro can decide by a NoEcho value", () => {
  expect(transformedBy((...sent) => valueOf(...sent).length, ref('Secret'), 'Mine')).toBe(7);
});

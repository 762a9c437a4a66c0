import { describe, expect, test } from 'vitest';
import { readAssembly } from '../../src/app/assembly.ts';
import { checkAssembly, refuseMissingContext } from '../../src/app/checks.ts';
import { assemblyOf, problemFrom } from './project.js';

const QUEUE = { type: 'AWS::SQS::Queue' };

function check(assembly, path, options = {}) {
  const selected = assembly.stacks.filter((stack) => stack.path === path);
  const reported = [];
  try {
    checkAssembly(assembly, selected, options, (each) => reported.push(`${each.level} ${each.path}: ${each.message}`));
    return { reported, stopped: [] };
  } catch (error) {
    return { reported, stopped: error.problems.map(({ code, at, summary }) => `${code} ${at ?? 'app'}: ${summary}`) };
  }
}

describe.each([false, true])('with annotationsInValidationReport %s', (flag) => {
  const annotated = async () =>
    readAssembly(
      await assemblyOf(
        (app, { Annotations, CfnResource, Stack }) => {
          const shop = Annotations.of(new CfnResource(new Stack(app, 'Shop'), 'Jobs', QUEUE));
          shop.addInfo('noted');
          shop.addWarningV2('shop:slow', 'slow');
          const broken = Annotations.of(new CfnResource(new Stack(app, 'Shop2'), 'Jobs', QUEUE));
          broken.addError('wrong');
          broken.addError('also wrong');
        },
        { '@aws-cdk/core:annotationsInValidationReport': flag },
      ),
    );

  test("reports the selected stack's messages once, and stops on warnings only if strict", async () => {
    const assembly = await annotated();
    expect(check(assembly, 'Shop')).toEqual({
      reported: ['info Shop/Jobs: noted', 'warning Shop/Jobs: slow [ack: shop:slow]'],
      stopped: [],
    });
    expect(check(assembly, 'Shop', { strict: true })).toEqual({
      reported: ['info Shop/Jobs: noted'],
      stopped: ['strict-warning Shop/Jobs: slow [ack: shop:slow]'],
    });
  });

  test('stops on every error at once, unless errors are ignored', async () => {
    const assembly = await annotated();
    expect(check(assembly, 'Shop2').stopped).toEqual([
      'construct-error Shop2/Jobs: wrong',
      'construct-error Shop2/Jobs: also wrong',
    ]);
    expect(check(assembly, 'Shop2', { ignoreErrors: true })).toEqual({
      reported: ['error Shop2/Jobs: wrong', 'error Shop2/Jobs: also wrong'],
      stopped: [],
    });
  });
});

test('an error on a Stage stops the stacks inside it', async () => {
  const directory = await assemblyOf(
    (app, { Annotations, Stack, Stage }) => {
      new Stack(app, 'Tools');
      const prod = new Stage(app, 'Prod');
      new Stack(prod, 'Api');
      Annotations.of(prod).addError('frozen');
    },
    { '@aws-cdk/core:annotationsInValidationReport': true },
  );
  const assembly = await readAssembly(directory);
  expect(check(assembly, 'Prod/Api').stopped).toEqual(['construct-error Prod: frozen']);
  expect(check(assembly, 'Tools').stopped).toEqual([]);
});

describe('a validation plugin', () => {
  const validatedBy = async (validate) =>
    readAssembly(
      await assemblyOf((app, { CfnResource, Stack, Validations }) => {
        Validations.of(app).addPlugins({ name: 'Guard', validate });
        new CfnResource(new Stack(new Stack(app, 'Outer'), 'Inner'), 'Jobs', QUEUE);
      }),
    );

  test('that fails stops the stack that it names, even when errors are ignored', async () => {
    const assembly = await validatedBy(({ templatePaths }) => {
      const templatePath = templatePaths.find((path) => path.includes('OuterInner'));
      const violatingResources = [{ resourceLogicalId: 'Jobs', templatePath, locations: [] }];
      const violation = { ruleName: 'kms', description: 'not encrypted', severity: 'warning', violatingResources };
      return { success: false, violations: [violation] };
    });
    expect(check(assembly, 'Outer/Inner', { ignoreErrors: true }).stopped).toEqual([
      expect.stringMatching(/^validation-failed Outer\/Inner\/Jobs: not encrypted \(Guard: .*kms\)$/),
    ]);
    expect(check(assembly, 'Outer')).toEqual({ reported: [], stopped: [] });
  });

  test('that crashes stops every stack', async () => {
    const assembly = await validatedBy(() => {
      throw new Error('no rules found');
    });
    expect(check(assembly, 'Outer').stopped).toEqual([expect.stringMatching(/^validation-failed app: .*no rules/)]);
  });
});

test('missing context is refused by key and provider, once', async () => {
  const env = { account: '111111111111', region: 'eu-west-1' };
  const directory = await assemblyOf((app, { CfnOutput, Stack, Stage }) => {
    for (const stack of [new Stack(app, 'A', { env }), new Stack(new Stage(app, 'Prod'), 'B', { env })]) {
      new CfnOutput(stack, 'Zone', { value: stack.availabilityZones[0] });
    }
  });
  const assembly = await readAssembly(directory);
  const { detail, next } = await problemFrom(() => refuseMissingContext(assembly));
  expect(detail.split('\n').slice(1)).toEqual([
    '  availability-zones:account=111111111111:region=eu-west-1 (provider availability-zones)',
  ]);
  expect(next).toContain('crowfly synth');
  expect(() => refuseMissingContext({ ...assembly, missing: [] })).not.toThrow();
});

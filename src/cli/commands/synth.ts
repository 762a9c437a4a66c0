import { counted } from '../../core/words.ts';
import { defineCommand, STACK_PATTERNS } from '../command.ts';
import { appFlags, awsFlags, outputFlags, selectionFlags } from '../flags/shared.ts';

export const synthCommand = defineCommand({
  name: 'synth',
  alias: 'synthesize',
  summary: "run the app, and print a stack's template",
  operands: STACK_PATTERNS,
  printsDocument: true,
  flags: {
    ...selectionFlags,
    quiet: { short: 'q', help: 'do not print the template' },
    ...appFlags,
    ...awsFlags,
    json: outputFlags.json,
  },
  examples: {
    'synth Shop': 'one template, as YAML',
    'synth -q -o build/cdk.out': 'an assembly to deploy later with --app',
  },
  async run({ quiet, json, ...values }, { common, operands }) {
    const { synth } = await import('../../actions/synth.ts');
    const { directory, stacks } = await synth({ ...values, ...common, stacks: operands });
    if (quiet) return {};
    const named = stacks.filter((stack) => stack.named);
    const only = named.length === 1 ? named[0] : undefined;
    if (only && json) return { data: only.template };
    if (only) return { output: (await import('../render/yaml.ts')).yamlLines(only.template) };
    const names = stacks.map(({ stack }) => stack);
    const hint = names.length > 0 ? [[`Name one to print its template: ${names.join(', ')}`]] : [];
    return {
      data: { directory, stacks: names },
      summary: [[`Synthesized ${counted(stacks.length, 'stack')} to ${directory}`], ...hint],
    };
  },
});

// How much a command asks of the app: guessed from the last synthesis, and checked against the assembly that comes.
import { AppMemory, type RememberedStack } from '../app/app-memory.ts';
import type { Assembly } from '../app/assembly.ts';
import { EVERY_STACK, patternOf, unbundled } from '../app/bundling.ts';
import { mergeContext } from '../app/context.ts';
import { type Selection, selectStacks } from '../app/select.ts';
import { readShortcuts, type Shortcuts } from '../app/shortcuts.ts';
import type { StackOutline } from '../app/stack-artifact.ts';
import { ValidationGate } from '../app/validation-gate.ts';
import { pick, unique } from '../core/collections.ts';
import { CrowflyError } from '../core/errors.ts';
import { resourceTypesOf } from '../template/bind.ts';
import type { Command } from './command.ts';
import type { AppOptions } from './options.ts';

export type Purpose = Selection['command'];

export const usesTemplates = (purpose: Purpose) => purpose !== 'list' && purpose !== 'destroy';

/** Undefined leaves it to the gate. With --strict, a warning of the validation's stops the run. */
function validationChoice({ env }: Command, { validation, strict }: AppOptions, purpose: Purpose) {
  if (validation !== undefined) return validation;
  if (env.CDK_VALIDATION === 'false') return false;
  return purpose === 'synth' || (strict && usesTemplates(purpose)) ? true : undefined;
}

export class SynthesisPlan {
  /** The stacks that the last synthesis would have selected. */
  likely: readonly RememberedStack[] = [];
  bundling: readonly string[] = [];
  validation = false;
  readonly #gate: ValidationGate;
  readonly #choice: boolean | undefined;

  private constructor(
    private readonly command: Command,
    private readonly options: AppOptions,
    private readonly purpose: Purpose,
    private readonly memory: AppMemory,
  ) {
    const { cwd, signal, settings } = command;
    const onValidating = () => this.#tell('Validating the changed templates');
    this.#gate = new ValidationGate(memory, mergeContext(settings.context, options.context), {
      cwd,
      signal,
      onValidating,
    });
    this.#choice = validationChoice(command, options, purpose);
  }

  static async guess(command: Command, options: AppOptions, purpose: Purpose): Promise<SynthesisPlan> {
    const memory = await AppMemory.open(command);
    const plan = new SynthesisPlan(command, options, purpose, memory);
    plan.likely = await plan.#select(memory.known.stacks);
    plan.bundling = plan.#likelyBundling();
    plan.validation = plan.#choice ?? (plan.#gated && plan.#gate.isDue(plan.likely));
    return plan;
  }

  get shortcuts(): Shortcuts {
    return { bundling: this.bundling, validationDeferred: !this.validation && this.#choice === undefined };
  }

  /** Whether the assembly that the app has just written will do. If not, the plan now asks for what it lacks. */
  async accepts(assembly: Assembly): Promise<boolean> {
    const stacks = assembly.stacks.map((stack) => ({
      ...pick(stack, ['path', 'stackName', 'topLevel', 'account', 'region']),
      dependencies: [...stack.dependencies],
      types: unique(resourceTypesOf(stack.template)),
    }));
    await this.memory.learn({ stacks, gate: assembly.validation.gate });
    if (this.validation) await this.#gate.record(assembly);
    if (!usesTemplates(this.purpose)) return true;

    const selected = await this.#select(assembly.stacks);
    const lacking = await unbundled(selected, this.bundling);
    if (lacking.length > 0) {
      this.#tell(`Running the app again, to bundle ${namesOf(lacking)}`);
      this.bundling = unique([...this.bundling, ...lacking.map(({ path }) => patternOf(path))]);
      this.validation ||= this.#gated && this.#gate.isDue(selected);
      return false;
    }
    if (this.validation || !this.#gated || (await this.#gate.admits(assembly, selected))) return true;
    this.#tell('Running the app again, with validation');
    this.validation = true;
    return false;
  }

  /** A finished assembly cannot be made again, so one that an earlier command left incomplete is refused. */
  async checkFinished(assembly: Assembly): Promise<void> {
    const shortcuts = this.purpose === 'deploy' ? await readShortcuts(assembly.directory) : undefined;
    if (!shortcuts) return;
    const selected = await this.#select(assembly.stacks);
    const place = { at: assembly.directory, next: 'Run `crowfly synth` first, or deploy from the app itself.' };
    const withAssets = selected.filter(({ fileAssets }) => fileAssets.length > 0);
    const lacking = await unbundled(withAssets, shortcuts.bundling);
    if (lacking.length > 0) {
      const summary = `the assembly was made without bundling the assets of ${namesOf(lacking)}`;
      throw new CrowflyError({ code: 'unbundled-assembly', summary, ...place });
    }
    if (shortcuts.validationDeferred && this.#gated && !(await this.#gate.admits(assembly, selected))) {
      const summary = 'the assembly was made without the validation that the app requires';
      throw new CrowflyError({ code: 'unvalidated-assembly', summary, ...place });
    }
  }

  get #gated(): boolean {
    return this.#choice === undefined && this.purpose === 'deploy';
  }

  #likelyBundling(): readonly string[] {
    const { stacks: patterns = [], exclusively } = this.options;
    if (!usesTemplates(this.purpose)) return [];
    const likely = this.likely.map(({ path }) => patternOf(path));
    if (exclusively && patterns.length > 0) {
      return unique([...patterns, ...patterns.map(patternOf), ...likely]);
    }
    // What synth writes may be deployed later, with any selection.
    const narrow = this.purpose !== 'synth' && likely.length > 0 && likely.length < this.memory.known.stacks.length;
    return narrow ? likely : [EVERY_STACK];
  }

  /** A selection that fails selects nothing here, and is reported when the command chooses its stacks. */
  #select<Stack extends StackOutline>(stacks: readonly Stack[]): Promise<Stack[]> {
    const { stacks: patterns = [], all, exclusively } = this.options;
    return selectStacks({ stacks }, { command: this.purpose, patterns, all, exclusively }).catch((error: unknown) => {
      if (error instanceof CrowflyError) return [];
      throw error;
    });
  }

  #tell(message: string): void {
    this.command.emit({ event: 'notice', level: 'info', message });
  }
}

const namesOf = (stacks: readonly StackOutline[]) => stacks.map(({ path }) => path).join(', ');

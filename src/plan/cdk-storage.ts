import { own, sameJson } from '../core/json.ts';
import { latestProperties } from '../core/stack-state.ts';
import type { ValueObject } from '../core/value.ts';
import type { TreeResource } from '../template/stack-tree.ts';
import type { StackInput, World } from './inputs.ts';

/** The property of each type from which AWS takes its copy of an asset, with no role of the app's. */
const COPIED_FROM: Readonly<Record<string, string>> = {
  'AWS::ApiGateway::RestApi': 'BodyS3Location',
  'AWS::ApiGatewayV2::Api': 'BodyS3Location',
  'AWS::CodeCommit::Repository': 'Code',
  'AWS::Lambda::Function': 'Code',
  'AWS::Lambda::LayerVersion': 'Content',
  'AWS::StepFunctions::StateMachine': 'DefinitionS3Location',
};

/**
 * A resource that CloudFormation deployed goes on naming CDK's asset storage until it changes for another reason. Those
 * that read the storage later, and the policies that let them, work only together, so they all leave it in one deploy.
 */
export class CdkStorage {
  // Each holds the construct paths of stacks.
  readonly #someStay = new Set<string>();
  readonly #someLeave = new Set<string>();
  readonly #allLeave = new Set<string>();

  propertiesOf(
    { name: { stack }, state, world }: StackInput,
    { logicalId, type }: TreeResource,
    evaluate: (redirect: World['redirect']) => ValueObject,
  ): ValueObject {
    const [ours, cdks] = [evaluate((text) => world.redirect(text)), evaluate((text) => text)];
    if (sameJson(ours, cdks)) return ours;
    const copied = { [own(COPIED_FROM, type) ?? '']: undefined };
    const isTied = !sameJson({ ...ours, ...copied }, { ...cdks, ...copied });
    const record = state.resources.get(logicalId);
    const isUnchanged = record !== undefined && sameJson(latestProperties(record), cdks);
    const stays = isUnchanged && !(isTied && this.#allLeave.has(stack));
    if (isTied) (stays ? this.#someStay : this.#someLeave).add(stack);
    return stays ? cdks : ours;
  }

  /** Says whether any stack must be planned again. */
  leaveWhereSplit(): boolean {
    const before = this.#allLeave.size;
    for (const stack of this.#someStay) if (this.#someLeave.has(stack)) this.#allLeave.add(stack);
    return this.#allLeave.size > before;
  }
}

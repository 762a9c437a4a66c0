// CloudFormation lists physical ids only, so an attribute is read from the resource itself.
import { CrowflyError } from '../../core/errors.ts';
import { mapValues, own, stringsIn } from '../../core/json.ts';
import { holdsSecret, MASK, sealedText, secretReferencesIn } from '../../core/secret-text.ts';
import { Unknown, type ValueObject } from '../../core/value.ts';
import { describeStack } from '../../engine/cloudformation/stacks.ts';
import { readTree, resourcesIn, stacksIn } from '../../engine/import/deployed-tree.ts';
import { Locator } from '../../engine/import/locator.ts';
import { cloudFormationExport } from '../../engine/lookups/cloudformation.ts';
import { describeType } from '../../plan/inputs.ts';
import type { TreeResource } from '../../template/stack-tree.ts';
import { openSite, type Site, type Source, targetOf } from './source.ts';

/** The address of a NoEcho parameter's value, which CloudFormation does not show. */
const HIDDEN = 'hidden/';

function hiddenIn(text: string): Unknown | undefined {
  const hidden = secretReferencesIn(text).find(({ address }) => address.startsWith(HIDDEN));
  return hidden && new Unknown(`the NoEcho parameter ${hidden.address.slice(HIDDEN.length)}`);
}

async function deployedTree({ access, environment: { region } }: Site, stackName: string) {
  const aws = access.aws(region);
  const described = await describeStack(aws, stackName);
  if (described) return readTree(aws, described);
  const summary = `CloudFormation has no stack ${stackName} in ${region}`;
  const next =
    'give its name to --from-cfn-stack, or check --region and --profile. If crowfly deployed it, use --from-state.';
  throw new CrowflyError({ code: 'no-such-stack', summary, next });
}

export async function cloudFormationSource(site: Site, stackName: string): Promise<Source> {
  const { answers, environment } = site;
  const tree = await deployedTree(site, stackName);
  const { run, stack, world: usual } = await openSite(site, targetOf(site, stackName));
  const listed = new Map(resourcesIn(tree).map(({ logicalId, summary }) => [logicalId, summary]));
  const idOf = (logicalId: string) => listed.get(logicalId)?.PhysicalResourceId;
  const world: Source['world'] = {
    ...usual,
    unseal: (text) => hiddenIn(text) ?? usual.unseal(text),
    importValue: (name) =>
      answers.get(`export ${name} in ${environment.account}/${environment.region}`, () =>
        cloudFormationExport(stack.aws, name),
      ) ?? new Unknown(`the export ${name}`),
  };

  /** Enough of its properties to tell where it lives, such as the API of a stage. */
  async function placeOf(declared: TreeResource): Promise<ValueObject> {
    const unknown = (logicalId: string) => new Unknown(logicalId);
    const scope = { ...world, ref: (logicalId: string) => idOf(logicalId) ?? unknown(logicalId), attribute: unknown };
    const properties = await answers.settle(() => declared.properties(scope));
    // A provider would be given the secrets in them, and no place is a secret.
    return mapValues(properties, (value, name) => (stringsIn(value).some(holdsSecret) ? new Unknown(name) : value));
  }

  async function attributesOf(declared: TreeResource, id: string) {
    await run.catalog.load([declared.type]);
    const { schema } = describeType(run.catalog, declared.type);
    const planned = { declaration: { ...declared, dependencies: [] }, schema };
    const locator = new Locator(run, stack, planned, await placeOf(declared));
    const record = await locator.identified(id, { mayBeMadeUp: true });
    if (record) return record.attributes;
    throw locator.notFound(id, 'CloudFormation still lists it: make it again.');
  }

  const parameters = (tree.stack.Parameters ?? []).map(
    ({ ParameterKey = '', ParameterValue = '' }) =>
      [ParameterKey, ParameterValue === MASK ? sealedText(HIDDEN + ParameterKey) : ParameterValue] as const,
  );
  const nested = stacksIn(tree).slice(1);
  return {
    description: `the CloudFormation stack ${stackName} in ${environment.region}`,
    advice:
      "deploy the stack as it is now. CloudFormation never shows a custom resource's attributes, nor a NoEcho parameter: give that with --parameters.",
    stackName,
    stackId: tree.id,
    nestedStackIds: Object.fromEntries(nested.map(({ prefix, id }) => [prefix.slice(0, -1), id])),
    parameters: Object.fromEntries(parameters),
    // Assets are where `cdk` put them.
    world: { ...world, redirect: (text) => text, document: (url) => usual.document(usual.redirect(url)) },
    vault: stack.vault,
    secrets: run.secrets,
    read(logicalId, attribute, declared) {
      const id = idOf(logicalId);
      if (id === undefined || (declared && declared.type !== listed.get(logicalId)?.ResourceType)) return undefined;
      if (attribute === undefined) return id;
      const found = declared && answers.get(`attributes of ${tree.id} ${logicalId}`, () => attributesOf(declared, id));
      return found instanceof Unknown ? found : own(found, attribute);
    },
  };
}

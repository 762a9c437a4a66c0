// What a plan does to permissions and network rules. The CDK's own library reads them out of two templates, so the
// plan is first dressed as templates, in the shapes that the library would otherwise skip without a word.
import { stripVTControlCharacters } from 'node:util';
import type { TemplateDiff } from '@aws-cdk/cloudformation-diff';
import { messageOf } from '../core/errors.ts';
import { isObject, mapValues, sameJson, type Json, type JsonObject } from '../core/json.ts';
import { type Placeholder, placeholdersIn, shortPath } from '../core/plan-text.ts';
import type { Plan, ResourceChange, StackPlan } from '../core/plan.ts';
import { maskSealed } from '../core/secret-text.ts';
import { isValueObject, Unknown, type Value, type ValueObject } from '../core/value.ts';

export interface SecurityChanges {
  /** Something may be allowed that was not before. */
  readonly broadens: boolean;
  readonly tables: string;
}

type Library = typeof import('@aws-cdk/cloudformation-diff');
type Format = (cells: string[][]) => string;

interface Comparison {
  readonly name: string;
  readonly type: string;
  readonly before?: JsonObject;
  readonly after?: JsonObject;
}

const ABOUT_ACCESS = /Polic(y|ies)|Permission|Ingress|Egress|::SSO::/;
const POLICY_DOCUMENT = /Policy(Document|Text|Template)?$/;
const INLINE_RULES = /^SecurityGroup(Ingress|Egress)$/;
const IDENTITY_POLICY = /^AWS::IAM::\w*Policy$/;
const TABLE_WIDTH = 120;

const listOf = (value: Json | undefined): Json[] => (value === undefined || value === null ? [] : [value].flat());

function withPlaceholders(value: Value, placeholder: Placeholder): Json {
  if (value instanceof Unknown) return placeholder(value);
  if (Array.isArray(value)) return value.map((item) => withPlaceholders(item, placeholder));
  return isValueObject(value) ? mapValues(value, (item) => withPlaceholders(item, placeholder)) : value;
}

/** Text that is not JSON, such as a placeholder, becomes a statement of unknown effect. */
function policyDocument(value: Json | undefined): Json | undefined {
  if (typeof value !== 'string') return isObject(value) && 'Statement' in value ? value : undefined;
  try {
    return policyDocument(JSON.parse(value) as Json);
  } catch {
    return { Statement: [value] };
  }
}

function inlinePolicy(policy: Json): Json {
  const document = policyDocument(isObject(policy) ? policy.PolicyDocument : policy);
  return document ? { PolicyDocument: document } : policy;
}

const inlineRule = (rule: Json): Json =>
  isObject(rule) ? rule : { IpProtocol: 'unknown', FromPort: '', ToPort: '', CidrIp: rule };

/** Undefined for a property that the library would mistake for a policy document, such as `PolicyName`. */
function readableProperty(name: string, value: Json): Json | undefined {
  if (POLICY_DOCUMENT.test(name)) return policyDocument(value);
  if (name === 'Policies') return listOf(value).map(inlinePolicy);
  if (INLINE_RULES.test(name)) return listOf(value).map(inlineRule);
  return /Policy(Name|Id|Type)$/.test(name) ? undefined : value;
}

function readableProperties(name: string, type: string, given: ValueObject, placeholder: Placeholder): JsonObject {
  const properties: JsonObject = Object.fromEntries(
    Object.entries(given).flatMap(([key, value]) => {
      const readable = readableProperty(key, withPlaceholders(value, placeholder));
      return readable === undefined ? [] : [[key, readable]];
    }),
  );
  if (!IDENTITY_POLICY.test(type)) return properties;
  // The library shows a policy once for each holder in `Roles`, so never one that is attached from elsewhere.
  const holders = ['Roles', 'Users', 'Groups', 'RoleName', 'UserName', 'GroupName'].flatMap((key) =>
    listOf(properties[key]),
  );
  const { PolicyDocument = {} } = properties;
  return { PolicyDocument, Roles: holders.length > 0 ? holders : [`holders of \${${name}}`] };
}

/** Nothing for a change that cannot touch a permission, which saves loading the library. */
function comparisonOf(change: ResourceChange, name: string, placeholder: Placeholder): Comparison[] {
  const { action, type, leftover, replacement } = change;
  if (action === 'retain' || action === 'record' || leftover) return [];
  const readable = (properties?: ValueObject) => properties && readableProperties(name, type, properties, placeholder);
  // An old copy that is retained keeps its permissions, and the new one adds to them.
  const before = replacement?.certain && replacement.oldCopy === 'retain' ? undefined : readable(change.before);
  const after = action === 'delete' ? undefined : (readable(change.after) ?? before);
  const differing = Object.keys({ ...before, ...after }).filter((key) => !sameJson(before?.[key], after?.[key]));
  return differing.some((key) => ABOUT_ACCESS.test(`${type} ${key}`)) ? [{ name, type, before, after }] : [];
}

function comparisonsIn(stack: StackPlan): Comparison[] {
  const placeholder = placeholdersIn(stack);
  const taken = new Set<string>();
  return stack.resources.flatMap((change) => {
    const short = shortPath(change.path, stack.stack);
    // Two resources under one name would hide each other.
    const name = taken.has(short) ? `${short} (${change.logicalId})` : short;
    taken.add(name);
    return comparisonOf(change, name, placeholder);
  });
}

function templateOf(comparisons: readonly Comparison[], side: 'before' | 'after') {
  const resources = comparisons.flatMap(({ name, type, [side]: Properties }) =>
    Properties ? [[name, { Type: type, Properties }] as const] : [],
  );
  return { Resources: Object.fromEntries(resources) };
}

/** The library alone takes an added statement of unknown effect, or an Allow with `NotAction`, for a restriction. */
function broadens({ permissionsBroadened, iamChanges: { statements } }: TemplateDiff): boolean {
  return (
    permissionsBroadened ||
    statements.additions.some(({ effect }) => String(effect) !== 'Deny') ||
    statements.removals.some(({ effect }) => String(effect) !== 'Allow')
  );
}

/** Secrets are masked only now, so that two different ones have compared as different. Tables refuse control codes. */
const cellText = (cell: string) =>
  maskSealed(stripVTControlCharacters(String(cell))).replace(/[^\P{Cc}\n]/gu, '\ufffd');

function tablesOf(stack: string, { iamChanges, securityGroupChanges }: TemplateDiff, format: Format): string[] {
  const tables = {
    'IAM statements': iamChanges.summarizeStatements(),
    'Managed policies': iamChanges.summarizeManagedPolicies(),
    'Identity Center permission sets': iamChanges.summarizeSsoPermissionSets(),
    'Identity Center assignments': iamChanges.summarizeSsoAssignments(),
    'Identity Center access control': iamChanges.summarizeSsoInstanceACAConfigs(),
    'Security group rules': securityGroupChanges.summarize(),
  };
  return Object.entries(tables)
    .filter(([, rows]) => rows.length > 1)
    .map(([title, rows]) => {
      const cells = rows.map((row) => row.map(cellText));
      return `${title} in ${stack}\n${stripVTControlCharacters(format(cells))}`;
    });
}

function review(
  { stack }: StackPlan,
  comparisons: readonly Comparison[],
  library: Library,
  width: number,
): SecurityChanges[] {
  try {
    const diff = library.fullDiff(templateOf(comparisons, 'before'), templateOf(comparisons, 'after'));
    const format: Format = (cells) => library.formatTable(cells, width);
    return tablesOf(stack, diff, format).map((tables) => ({ broadens: broadens(diff), tables }));
  } catch (error) {
    // What cannot be read cannot be called harmless.
    const names = comparisons.map(({ name }) => `\n  ${name}`).join('');
    const reason = maskSealed(messageOf(error));
    return [{ broadens: true, tables: `The permissions of these could not be tabulated (${reason}):${names}` }];
  }
}

/** Undefined when the plan changes no permission and no network rule. */
export async function securityChanges(plan: Plan, width = TABLE_WIDTH): Promise<SecurityChanges | undefined> {
  const stacks = plan.stacks
    .map((stack) => ({ stack, comparisons: comparisonsIn(stack) }))
    .filter(({ comparisons }) => comparisons.length > 0);
  if (stacks.length === 0) return undefined;
  const library = await import('@aws-cdk/cloudformation-diff');
  const reviews = stacks.flatMap(({ stack, comparisons }) => review(stack, comparisons, library, width));
  if (reviews.length === 0) return undefined;
  return { broadens: reviews.some((one) => one.broadens), tables: reviews.map((one) => one.tables).join('\n\n') };
}

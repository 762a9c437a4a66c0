import { environmentOf } from '../../src/core/environment.ts';
import { CrowflyError } from '../../src/core/errors.ts';
import { own } from '../../src/core/json.ts';
import { replaceSecretReferences, sealedText } from '../../src/core/secret-text.ts';
import { Unknown } from '../../src/core/value.ts';
import { bindTemplate } from '../../src/template/bind.ts';

export const EXTENDED = { Transform: 'AWS::LanguageExtensions' };
export const NO_VALUE = { Ref: 'AWS::NoValue' };
export const STACK_ID = 'arn:aws:cloudformation:eu-west-1:111122223333:stack/Shop/0a1b';

export const ref = (name) => ({ Ref: name });
export const fn = (name, ...operands) => ({ [`Fn::${name}`]: operands.length === 1 ? operands[0] : operands });
export const not = (test) => ({ 'Fn::Not': [test] });
export const queue = (Properties = {}, attributes = {}) => ({ Type: 'AWS::SQS::Queue', Properties, ...attributes });

/** A scope in memory, which lists its questions in `asked`. `values` holds Refs and attributes; others are unknown. */
export function scopeOf({ ssm = {}, values = {}, inventory = {} } = {}) {
  const secrets = [];
  const asked = [];
  const ask = (question, answer) => {
    asked.push(question);
    return answer;
  };
  const read = (name) => ask(name, own(values, name) ?? new Unknown(name));
  return {
    asked,
    ref: read,
    attribute: (logicalId, name) => read(`${logicalId}.${name}`),
    importValue: (name) => ask(`import ${name}`, `imported ${name}`),
    stackOutput: (address) => JSON.stringify(address),
    zones: (region) => [`${region}a`, `${region}b`],
    ssmParameter(selector) {
      const value = ask(`ssm ${selector}`, own(ssm, selector));
      if (value === undefined) throw new CrowflyError({ code: 'missing-ssm', summary: `no SSM parameter ${selector}` });
      return value;
    },
    inventory(type, ids) {
      const items = ask(`inventory ${type}`, inventory[type] ?? []);
      return ids && Array.isArray(items) ? items.filter(({ id }) => ids.includes(id)) : items;
    },
    seal(secret) {
      if (!secrets.includes(secret)) secrets.push(secret);
      return sealedText(String(secrets.indexOf(secret)));
    },
    unseal: (text) =>
      replaceSecretReferences(text, (found) => (found.store === 'crowfly' ? secrets[found.address] : found.text)),
    redirect: (text) => text.replaceAll('cdk-assets', 'our-assets'),
  };
}

export const bind = (template, { scope = scopeOf(), supplied = {}, previous = {}, constructPaths = {} } = {}) =>
  bindTemplate({
    template,
    stackName: 'Shop',
    stackPath: 'Prod/Shop',
    constructPaths,
    stackId: STACK_ID,
    environment: environmentOf('111122223333', 'eu-west-1'),
    suppliedParameters: supplied,
    previousParameters: previous,
    outside: scope,
  });

/** What `expression` gives as a property, in a template that also has the resources Orders and Jobs. */
export function evaluate(expression, sections = {}, { scope = scopeOf(), ...options } = {}) {
  const Resources = { Orders: queue(), Jobs: queue(), ...sections.Resources, Subject: queue({ It: expression }) };
  return bind({ ...sections, Resources }, { scope, ...options })
    .resources.get('Subject')
    .properties(scope).It;
}

/** The problems that `work` is refused with. */
export function problemsFrom(work) {
  try {
    work();
  } catch (error) {
    if (error instanceof CrowflyError) return error.problems;
    throw error;
  }
  throw new Error('Nothing was refused');
}

export const described = (work) => problemsFrom(work).map(({ code, summary }) => `${code}: ${summary}`);

import type { PluginReport } from './assembly-formats.ts';
import type { Annotation } from './stack-artifact.ts';

/** What a validation plugin said about one construct. An empty `path` means the whole app. */
export interface Finding extends Annotation {
  readonly plugin: string;
  readonly suggestedFix?: string;
}

/** Repeats the constructs' annotations, and is the only record of those outside any stack. */
export const ANNOTATIONS_PLUGIN = 'Construct Annotations';

export const VALIDATION_PLUGIN = 'CloudFormation Validate';

/** Makes that plugin's errors stop a run. Without it, they are warnings. */
export const GATE_FLAG = '@aws-cdk/core:validateAgainstDefaultRules';

/** As aws-cdk-lib reads a flag. */
export const isOn = (flag: unknown) => flag !== undefined && flag !== false && flag !== 'false';

/** An error of the built-in validation that the app acknowledged. */
export interface Waiver {
  readonly path: string;
  readonly acknowledgedAt: string;
}

/** These fail only on errors. Another plugin may fail on a finding of any severity. */
const BUILT_IN_PLUGINS = [ANNOTATIONS_PLUGIN, VALIDATION_PLUGIN];

export function waiversOf({ pluginName, suppressedViolations }: PluginReport): Waiver[] {
  if (pluginName !== VALIDATION_PLUGIN) return [];
  return suppressedViolations
    .filter(({ severity }) => severity !== 'warning' && severity !== 'info')
    .flatMap(({ violatingConstructs, acknowledgedAt = '' }) =>
      violatingConstructs.map(({ constructPath }) => ({ path: constructPath, acknowledgedAt })),
    );
}

/** A finding's level is `error` when it is a reason for its plugin's failure. */
export function findingsOf({ pluginName: plugin, conclusion, metadata, violations }: PluginReport): Finding[] {
  const failed = conclusion === 'failure';
  const findings = violations.flatMap(({ ruleName, description, severity, suggestedFix, violatingConstructs }) => {
    const harmless = BUILT_IN_PLUGINS.includes(plugin) && (severity === 'warning' || severity === 'info');
    const level = failed && !harmless ? 'error' : severity === 'info' ? 'info' : 'warning';
    const message = plugin === ANNOTATIONS_PLUGIN ? description : `${description} (${plugin}: ${ruleName})`;
    const paths = violatingConstructs.length > 0 ? violatingConstructs.map((each) => each.constructPath) : [''];
    return paths.map((path): Finding => ({ level, path, message, plugin, suggestedFix }));
  });
  if (!failed || findings.some(({ level }) => level === 'error')) return findings;
  return [...findings, { level: 'error', path: '', message: metadata?.error ?? `${plugin} failed`, plugin }];
}

// The assembly that the app would give after an edit to an asset's files, without running it.
import { readFileSync } from 'node:fs';
import type { Assembly } from '../../app/assembly.ts';
import type { StackArtifact } from '../../app/stack-artifact.ts';
import { isObject, mapStrings, sameJson, stringsIn } from '../../core/json.ts';
import { type CopiedAsset, type Observation, realPathOf } from './observation.ts';
import { restage } from './restage.ts';
import { isWithin } from './scope.ts';

export interface Synthesis extends Observation {
  readonly assembly: Assembly;
}

/** The properties in which CDK puts an asset's key, and from which it derives nothing. */
const PLAIN_USES: Readonly<Record<string, string>> = {
  'AWS::Lambda::Function': 'Code',
  'AWS::Lambda::LayerVersion': 'Content',
  'Custom::CDKBucketDeployment': 'SourceObjectKeys',
};

/** What a compiler turns into the files that are run. The probe cannot see a native one do it. */
const COMPILED = /\.([cm]?ts|tsx|go|rs|java|kt|cs)$/;
/** An app may put the start of a hash in a name. */
const SHORTEST_EXCERPT = 6;

const entriesOf = (data: unknown) => Object.entries(isObject(data) ? data : {});
const mentions = (data: unknown, text: string) => JSON.stringify(data ?? null).includes(text);

function usesPlainly(template: unknown, hash: string): boolean {
  const excerpt = hash.slice(0, SHORTEST_EXCERPT);
  if (!isObject(template) || !mentions(template, excerpt)) return true;
  const { Resources, ...sections } = template;
  const isPlain = ([logicalId, resource]: [string, unknown]) => {
    const { Type, Properties } = isObject(resource) ? resource : {};
    // A version's logical id is a hash of its function, code and layers included.
    if (Type === 'AWS::Lambda::Version' || logicalId.includes(excerpt)) return false;
    return entriesOf(Properties).every(
      ([name, value]) => name === PLAIN_USES[String(Type)] || !mentions(value, excerpt),
    );
  };
  return !mentions(sections, excerpt) && entriesOf(Resources).every(isPlain);
}

/** A nested stack's template is an asset itself, whose own hash would change. */
function nestsIt({ fileAssets }: StackArtifact, hash: string): boolean {
  const templates = stringsIn(fileAssets.map(({ source }) => source)).filter((path) => path.endsWith('.template.json'));
  return templates.some((file) => readFileSync(file, 'utf8').includes(hash));
}

function canRestage({ assembly, copied, writes }: Synthesis, asset: CopiedAsset): boolean {
  const { hash, source } = asset;
  return (
    asset.hashType === 'source' &&
    asset.staged !== source &&
    // Assets with equal content share a hash, and the templates do not say which is which.
    copied.every((other) => other === asset || other.hash !== hash) &&
    ![...writes].some((file) => isWithin(source, file)) &&
    assembly.stacks.every(
      (stack) => usesPlainly(stack.template, hash) && !mentions(stack.imageAssets, hash) && !nestsIt(stack, hash),
    )
  );
}

/** Undefined unless nothing but these assets can depend on the files. */
function assetsHolding(synthesis: Synthesis, files: readonly string[]): CopiedAsset[] | undefined {
  const { copied, bundled, reads } = synthesis;
  const assets = new Set<CopiedAsset>();
  for (const file of files) {
    const names = [file, realPathOf(file)];
    const holds = (source: string) =>
      names.some((name) => isWithin(realPathOf(source), name) || isWithin(source, name));
    const holders = copied.filter(({ source }) => holds(source));
    if (holders.length === 0 || COMPILED.test(file) || bundled.some(holds)) return undefined;
    if (names.some((name) => reads.has(name))) return undefined;
    for (const holder of holders) assets.add(holder);
  }
  return [...assets].every((asset) => canRestage(synthesis, asset)) ? [...assets] : undefined;
}

function replacing(synthesis: Synthesis, old: CopiedAsset, next: CopiedAsset): Synthesis {
  const swap = (text: string) => (text === old.staged ? next.staged : text.replaceAll(old.hash, next.hash));
  return {
    ...synthesis,
    assembly: mapStrings(synthesis.assembly, swap),
    copied: synthesis.copied.map((asset) => (asset === old ? next : asset)),
  };
}

/** Undefined where the app has to run. New copies of assets go in `directory`. */
export function afterAssetEdits(last: Synthesis, files: readonly string[], directory: string): Synthesis | undefined {
  try {
    const assets = assetsHolding(last, files);
    if (!assets) return undefined;
    let synthesis = last;
    for (const asset of assets) {
      const next = restage(asset, directory);
      if (!next) return undefined;
      if (next !== asset) synthesis = replacing(synthesis, asset, next);
    }
    return synthesis;
  } catch {
    // Whatever is wrong with the asset, the app's own run explains it best.
    return undefined;
  }
}

/** Whether deploying one is deploying the other. */
export function deploysAlike(a: Assembly, b: Assembly): boolean {
  const essence = ({ stacks, validationFailures }: Assembly) => [
    validationFailures,
    stacks.map(({ fileAssets, ...stack }) => ({ ...stack, fileAssets: fileAssets.map(({ id }) => id).sort() })),
  ];
  return sameJson(essence(a), essence(b));
}

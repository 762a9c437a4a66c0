import { dirname, resolve } from 'node:path';
import type { DeclaredImage, FileAsset } from '../core/declared-assets.ts';
import { CrowflyError } from '../core/errors.ts';
import { own } from '../core/json.ts';
import {
  type Artifact,
  ASSET_MANIFEST,
  ASSET_MANIFEST_PROPERTIES,
  METADATA,
  STACK_PROPERTIES,
  SYNTHESIZE_AGAIN,
  TEMPLATE,
} from './assembly-formats.ts';
import { checkShape, type JsonFormat, readJsonFile } from './json-file.ts';
import type { Annotation, StackArtifact } from './stack-artifact.ts';
import { acknowledgementsOf, annotationsOf, constructPathsOf, entriesOf, legacyTagsOf } from './stack-metadata.ts';

export interface Manifest {
  readonly file: string;
  readonly topLevel: boolean;
  readonly artifacts: Readonly<Record<string, Artifact>>;
}

export const idsOfType = ({ artifacts }: Manifest, type: string) =>
  Object.keys(artifacts).filter((id) => artifacts[id]?.type === type);

export const propertiesOf = <T>(manifest: Manifest, id: string, format: JsonFormat<T>) =>
  checkShape(manifest.artifacts[id]?.properties, manifest.file, format, `artifacts.${id}.properties`);

export const beside = (manifest: Manifest, path: string) => resolve(dirname(manifest.file), path);

export function readStacks(manifest: Manifest): Promise<StackArtifact[]> {
  const stacks = Object.entries(manifest.artifacts).filter(([, artifact]) => isStack(artifact));
  return Promise.all(stacks.map(([id, artifact]) => readStack(manifest, id, artifact)));
}

const isStack = ({ type }: Artifact) => type === 'aws:cloudformation:stack';

async function readStack(manifest: Manifest, artifactId: string, artifact: Artifact): Promise<StackArtifact> {
  const properties = propertiesOf(manifest, artifactId, STACK_PROPERTIES);
  const dependencies = artifact.dependencies.map((id) => dependencyOf(manifest, artifactId, id));
  const templateFile = beside(manifest, properties.templateFile);
  const assetFiles = dependencies
    .filter(({ type }) => type === 'cdk:asset-manifest')
    .map(({ id }) => beside(manifest, propertiesOf(manifest, id, ASSET_MANIFEST_PROPERTIES).file));

  const [template, moreMetadata, assets] = await Promise.all([
    readJsonFile(templateFile, TEMPLATE),
    artifact.additionalMetadataFile ? readJsonFile(beside(manifest, artifact.additionalMetadataFile), METADATA) : {},
    Promise.all(assetFiles.map(readAssets)),
  ]);
  const entries = [...entriesOf(artifact.metadata), ...entriesOf(moreMetadata)];
  const path = artifact.displayName ?? artifactId;
  const [account, region] = artifact.environment?.slice('aws://'.length).split('/') ?? [];

  return {
    artifactId,
    path,
    stackName: properties.stackName ?? artifactId,
    topLevel: manifest.topLevel,
    account: account === 'unknown-account' ? undefined : account,
    region: region === 'unknown-region' ? undefined : region,
    dependencies: dependencies.filter(isStack).map(({ id, displayName }) => displayName ?? id),
    parameters: properties.parameters ?? {},
    tags: properties.tags ?? legacyTagsOf(entries, manifest.file),
    terminationProtection: properties.terminationProtection,
    template,
    templateFile,
    acknowledgements: acknowledgementsOf(entries),
    ...constructPathsOf(entries, template),
    annotations: [...annotationsOf(entries), ...properties.notificationArns.map((arn) => notNotified(path, arn))],
    fileAssets: assets
      .flatMap(({ files }) => files)
      .filter(({ source }) => source.packaging !== 'file' || source.path !== templateFile),
    imageAssets: assets.flatMap(({ images }) => images),
  };
}

function dependencyOf(manifest: Manifest, dependent: string, id: string) {
  const artifact = own(manifest.artifacts, id);
  if (artifact) return { ...artifact, id };
  throw new CrowflyError({
    code: 'unknown-dependency',
    summary: `${dependent} depends on ${id}, which is not in the assembly`,
    at: manifest.file,
    next: SYNTHESIZE_AGAIN,
  });
}

const notNotified = (path: string, topic: string): Annotation => ({
  level: 'warning',
  path,
  message: `${topic} will get no stack events: notificationArns is a feature of CloudFormation`,
});

async function readAssets(file: string): Promise<{ files: FileAsset[]; images: DeclaredImage[] }> {
  const { files, dockerImages } = await readJsonFile(file, ASSET_MANIFEST);
  const directory = dirname(file);
  return {
    files: Object.entries(files).map(([id, { displayName = id, source, destinations }]) => ({
      id,
      displayName,
      source:
        'executable' in source
          ? { packaging: 'executable', command: source.executable, directory }
          : { packaging: source.packaging, path: resolve(directory, source.path) },
      destinations: Object.values(destinations).map(({ bucketName, objectKey, region }) => ({
        bucket: bucketName,
        key: objectKey,
        region,
      })),
    })),
    images: Object.entries(dockerImages).map(([id, { displayName = id, source, destinations }]) => ({
      id,
      displayName,
      directory,
      source,
      destinations: Object.values(destinations).map(({ repositoryName, imageTag, region }) => ({
        repository: repositoryName,
        tag: imageTag,
        region,
      })),
    })),
  };
}

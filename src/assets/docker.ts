// The CDK's own library drives Docker, so that every build option and `CDK_DOCKER` mean what they do under `cdk`.
import { AssetManifest, AssetPublishing, EventType, type IAws, type IECRClient } from '@aws-cdk/cdk-assets-lib';
import { DescribeImagesCommand, DescribeRepositoriesCommand, GetAuthorizationTokenCommand } from '@aws-sdk/client-ecr';
import { AwsError } from '../aws/aws-error.ts';
import type { Aws } from '../aws/aws.ts';
import type { Command } from '../aws/command.ts';
import { ecr } from '../aws/services/ecr.ts';
import { environmentOf } from '../core/environment.ts';
import { CrowflyError, messageOf } from '../core/errors.ts';
import type { ImageAsset } from './destinations.ts';

const OUTPUT_LINES = 20;

function clientsOf(aws: Aws, { account, region }: ImageAsset): IAws {
  // The library tells errors apart by the SDK's names for them.
  const send = <Output>(command: Command<Output>) =>
    aws.send(ecr, command).catch((error: unknown) => Promise.reject(error instanceof AwsError ? error.cause : error));
  const client: IECRClient = {
    // The library's copy of the SDK's types lacks the newer scan statuses.
    describeImages: (input) => send(new DescribeImagesCommand(input)) as ReturnType<IECRClient['describeImages']>,
    describeRepositories: (input) => send(new DescribeRepositoriesCommand(input)),
    getAuthorizationToken: (input) => send(new GetAuthorizationTokenCommand(input ?? {})),
  };
  const { partition } = environmentOf(account, region);
  const unused = () => Promise.reject(new Error('only ECR is called for an image'));
  return {
    discoverPartition: async () => partition,
    discoverDefaultRegion: async () => region,
    discoverCurrentAccount: async () => ({ accountId: account, partition }),
    discoverTargetAccount: async () => ({ accountId: account, partition }),
    ecrClient: async () => client,
    s3Client: unused,
    secretsManagerClient: unused,
  };
}

export async function buildAndPush(aws: Aws, image: ImageAsset, signal: AbortSignal): Promise<void> {
  const destinations = { only: { repositoryName: image.repository, imageTag: image.key, region: image.region } };
  const manifest = new AssetManifest(image.directory, {
    version: '',
    dockerImages: { [image.id]: { source: image.source, destinations } },
  });
  let output: string[] = [];
  const publishing = new AssetPublishing(manifest, {
    aws: clientsOf(aws, image),
    subprocessOutputDestination: 'publish',
    progressListener: {
      onPublishEvent(type, { message }) {
        if (type === EventType.BUILD) aws.note('Docker to build the image');
        if (type === EventType.UPLOAD) aws.note('Docker to push the image');
        if (type === EventType.SHELL_OPEN) output = [];
        if (type === EventType.SHELL_STDOUT || type === EventType.SHELL_STDERR) {
          output = [...output, ...message.trimEnd().split('\n')].slice(-OUTPUT_LINES);
        }
      },
    },
  });
  try {
    await aws.unlessStopped(publishing.publish());
  } catch (error) {
    publishing.abort();
    signal.throwIfAborted();
    if (error instanceof CrowflyError) throw error;
    const [reason] = messageOf(publishing.failures[0]?.error ?? error).split('\n');
    throw new CrowflyError({
      code: 'image-not-published',
      summary: `the image could not be published: ${reason}`,
      detail: output.join('\n') || undefined,
      next: 'check that Docker is running, or name another builder in CDK_DOCKER, and that the image builds.',
    });
  }
}

import { BatchGetProjectsCommand } from '@aws-sdk/client-codebuild';
import type { Aws } from '../../aws/aws.ts';
import { codeBuild } from '../../aws/services/codebuild.ts';

export async function liveProject(aws: Aws, name: string) {
  return (await aws.send(codeBuild, new BatchGetProjectsCommand({ names: [name] }))).projects?.[0];
}

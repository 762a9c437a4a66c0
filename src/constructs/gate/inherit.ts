import type { aws_ecs as ecs } from 'aws-cdk-lib';
import type { CheckContainer } from './check.ts';

type Rendered = ecs.CfnTaskDefinition.ContainerDefinitionProperty;
type Variable = { readonly name: string; readonly value: string; readonly valueFrom: string };

/** `own`, filled in from a container of the same task, whose execution role can already pull and read all of it. */
export function inheritFrom(app: ecs.ContainerDefinition, own: Omit<CheckContainer, 'image'>): CheckContainer {
  const rendered: Rendered = app.renderContainerDefinition();
  const taken = { ...own.environment, ...own.secrets };
  const inherited = (list: unknown) => ((list ?? []) as Variable[]).filter(({ name }) => !(name in taken));
  const repositoryCredentials = rendered.repositoryCredentials as ecs.ContainerImageConfig['repositoryCredentials'];
  const secretAt = (arn: string) => ({ arn, grantRead: () => undefined }) as unknown as ecs.Secret;
  return {
    image: { bind: () => ({ imageName: app.imageName, repositoryCredentials }) },
    command: own.command,
    entryPoint: own.entryPoint ?? rendered.entryPoint,
    user: rendered.user,
    workingDirectory: rendered.workingDirectory,
    environmentFiles: app.environmentFiles?.map((file) => ({ bind: () => file })),
    environment: {
      ...Object.fromEntries(inherited(rendered.environment).map(({ name, value }) => [name, value])),
      ...own.environment,
    },
    secrets: {
      ...Object.fromEntries(inherited(rendered.secrets).map(({ name, valueFrom }) => [name, secretAt(valueFrom)])),
      ...own.secrets,
    },
  };
}

import {
  CreateWebhookCommand,
  CreateWebhookInput$,
  DeleteWebhookCommand,
  UpdateWebhookCommand,
  UpdateWebhookInput$,
  type Webhook,
  Webhook$,
} from '@aws-sdk/client-codebuild';
import { codeBuild } from '../../aws/services/codebuild.ts';
import { sameJson } from '../../core/json.ts';
import type { Project, Project_ProjectTriggers } from '../../schema/generated/aws-codebuild.ts';
import { changed } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import type { Change } from '../provider.ts';
import { liveProject } from './projects.ts';

export function triggersOf(live: Webhook | undefined): Project_ProjectTriggers {
  const settings = pick(live ?? {}, ['buildType', 'filterGroups', 'pullRequestBuildPolicy', 'scopeConfiguration']);
  return { ...fromApi<Project_ProjectTriggers>(Webhook$, settings), Webhook: live !== undefined };
}

const repositoryOf = ({ Source }: Partial<Project>) => [Source?.Type, Source?.Location];
const changesRepository = ({ previous, properties }: Change<Project>) =>
  !sameJson(repositoryOf(previous), repositoryOf(properties));

/** UpdateWebhook can neither move a webhook nor say that it has no policy. */
function needsNewWebhook(change: Change<Project>): boolean {
  const [was, is] = [change.previous.Triggers, change.properties.Triggers];
  const losesPolicy = was?.PullRequestBuildPolicy !== undefined && is?.PullRequestBuildPolicy === undefined;
  return changesRepository(change) || losesPolicy || !sameJson(was?.ScopeConfiguration, is?.ScopeConfiguration);
}

/** Runs before the settings change, while the project still names the repository that holds the webhook. */
export const removeWebhook = facetsOf<Project>().together(['Triggers', 'Source'], async (change) => {
  const { aws, id: projectName, previous, properties } = change;
  if (!previous.Triggers?.Webhook || (properties.Triggers?.Webhook && !needsNewWebhook(change))) return;
  await aws.sendIfExists(codeBuild, new DeleteWebhookCommand({ projectName }));
});

export const putWebhook = facetsOf<Project>().together(['Triggers', 'Source'], async (change) => {
  const { aws, id: projectName, properties } = change;
  const { Webhook: wanted, ...settings } = properties.Triggers ?? {};
  if (!wanted || !(changed(change, 'Triggers') || changesRepository(change))) return;
  if ((await liveProject(aws, projectName))?.webhook) {
    const { ScopeConfiguration, ...changeable } = settings;
    const request = { BuildType: 'BUILD', FilterGroups: [], ...changeable, projectName };
    await aws.send(codeBuild, new UpdateWebhookCommand(toApi(UpdateWebhookInput$, request)));
  } else {
    await aws.send(codeBuild, new CreateWebhookCommand(toApi(CreateWebhookInput$, { ...settings, projectName })));
  }
});

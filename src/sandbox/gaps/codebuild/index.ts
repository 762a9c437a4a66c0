import type {
  BatchGetProjectsInput,
  CreateProjectInput,
  CreateWebhookInput,
  Project,
  UpdateProjectInput,
  UpdateProjectVisibilityInput,
  UpdateWebhookInput,
} from '@aws-sdk/client-codebuild';
import { arnOf, environmentOf } from '../../../core/environment.ts';
import { type GapCall, type Gaps, ServiceError, unlessRefused } from '../gap.ts';
import { type Caller, regionalRecords } from '../memory.ts';

const DEFAULTS = {
  badge: { badgeEnabled: false },
  cache: { type: 'NO_CACHE' },
  encryptionKey: 'alias/aws/s3',
  projectVisibility: 'PRIVATE',
  queuedTimeoutInMinutes: 480,
  timeoutInMinutes: 60,
} as const;
const HAS_WEBHOOKS = /^(BITBUCKET|GITHUB|GITLAB)/;

const missing = (message: string) => new ServiceError({ code: 'ResourceNotFoundException', message });
const existing = (message: string) => new ServiceError({ code: 'ResourceAlreadyExistsException', message });
const invalid = (message: string) => new ServiceError({ code: 'InvalidInputException', message });
const nameIn = (nameOrArn = '') => nameOrArn.slice(nameOrArn.indexOf('/') + 1);

function withSettings(project: Project, { badgeEnabled, ...settings }: UpdateProjectInput): Project {
  const badge = badgeEnabled === undefined ? project.badge : { badgeEnabled };
  const result = { ...project, ...settings, badge, lastModified: new Date() };
  if ((result.source?.type === 'CODEPIPELINE') === (result.artifacts?.type === 'CODEPIPELINE')) return result;
  throw invalid(
    'Invalid input: when using CodePipeline both sourceType, and artifactType must be set to: CODEPIPELINE',
  );
}

function webhookGaps(named: (caller: Caller, name: string | undefined) => Promise<Project>): ReturnType<Gaps> {
  async function hooked(call: Caller & { input: { projectName?: string } }) {
    const project = await named(call, call.input.projectName);
    if (project.webhook) return project;
    throw missing(`There is no webhook for project ${project.name}`);
  }
  return {
    async CreateWebhook(call: GapCall<CreateWebhookInput>) {
      const { projectName, ...webhook } = call.input;
      const project = await named(call, projectName);
      if (project.webhook) throw existing(`Webhook already exists for project ${projectName}`);
      if (!HAS_WEBHOOKS.test(project.source?.type ?? ''))
        throw invalid(`Webhooks are not supported for ${project.source?.type}`);
      return { webhook: (project.webhook = webhook) };
    },
    async UpdateWebhook(call: GapCall<UpdateWebhookInput>) {
      const { projectName, rotateSecret, ...settings } = call.input;
      const project = await hooked(call);
      return { webhook: (project.webhook = { ...project.webhook, ...settings }) };
    },
    async DeleteWebhook(call: GapCall<{ projectName?: string }>) {
      delete (await hooked(call)).webhook;
      return {};
    },
  };
}

/**
 * moto cannot update a project, and refuses many that are valid, such as any without a source location. It is still
 * offered each, so that it can start builds of those that it takes.
 */
export const codeBuildGaps: Gaps = () => {
  const projectsOf = regionalRecords<Project>();

  async function named(caller: Caller, name: string | undefined) {
    const project = (await projectsOf(caller)).get(nameIn(name));
    if (project) return project;
    throw missing(`Project cannot be found: ${name}`);
  }

  return {
    ...webhookGaps(named),
    async CreateProject(call: GapCall<CreateProjectInput, object>) {
      const [projects, { name }] = [await projectsOf(call), call.input];
      const arn = arnOf(environmentOf(await call.account(), call.region), 'codebuild', `project/${name}`);
      if (projects.has(name)) throw existing(`Project already exists: ${arn}`);
      const project = withSettings({ ...DEFAULTS, arn, created: new Date() }, call.input);
      projects.set(name, project);
      await unlessRefused(call.forward(), 'InvalidInputException');
      return { project };
    },
    async UpdateProject(call: GapCall<UpdateProjectInput>) {
      const project = await named(call, call.input.name);
      return { project: Object.assign(project, withSettings(project, call.input)) };
    },
    async UpdateProjectVisibility(call: GapCall<UpdateProjectVisibilityInput>) {
      const { projectArn, projectVisibility, resourceAccessRole } = call.input;
      Object.assign(await named(call, projectArn), { projectVisibility, resourceAccessRole });
      return { projectArn, projectVisibility };
    },
    async BatchGetProjects(call: GapCall<BatchGetProjectsInput>) {
      const [all, { names = [] }] = [await projectsOf(call), call.input];
      const projects = names.flatMap((name) => all.get(nameIn(name)) ?? []);
      return { projects, projectsNotFound: names.filter((name) => !all.has(nameIn(name))) };
    },
    ListProjects: async (call: GapCall) => ({ projects: [...(await projectsOf(call)).keys()] }),
    async DeleteProject(call: GapCall<{ name?: string }, object>) {
      (await projectsOf(call)).delete(nameIn(call.input.name));
      await unlessRefused(call.forward(), 'InvalidInputException');
      return {};
    },
  };
};

import { project } from './project.ts';

export const providers = [project];

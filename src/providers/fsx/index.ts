import { fileSystem } from './file-system.ts';

export const providers = [fileSystem];

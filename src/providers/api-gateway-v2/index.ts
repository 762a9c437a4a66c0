import { api } from './api.ts';
import { integration } from './integration.ts';
import { route } from './route.ts';
import { stage } from './stage.ts';

export const providers = [api, integration, route, stage];

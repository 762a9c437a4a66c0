import type { Provider } from '../provider.ts';

export const providers: Provider[] = [];

import { microsoftAd } from './microsoft-ad.ts';

export const providers = [microsoftAd];

export const computeProviders = [];

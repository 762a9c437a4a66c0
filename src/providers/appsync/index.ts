import { apiKey } from './api-key.ts';
import { graphqlApi } from './graphql-api.ts';
import { graphqlSchema } from './graphql-schema.ts';

export const providers = [graphqlApi, graphqlSchema, apiKey];

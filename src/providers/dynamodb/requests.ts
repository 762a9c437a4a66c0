// The parts of a table that its template and DynamoDB's requests spell differently.
import { arnOf } from '../../core/environment.ts';
import type { Table_GlobalSecondaryIndex, Table_SSESpecification } from '../../schema/generated/aws-dynamodb.ts';
import type { Context } from '../provider.ts';

export const tableArn = ({ environment }: Context, name: string) => arnOf(environment, 'dynamodb', `table/${name}`);

export function indexRequest(index: Table_GlobalSecondaryIndex) {
  const { ContributorInsightsSpecification: _setByItsOwnCall, ...request } = index;
  return request;
}

export const encryptionRequest = ({ SSEEnabled, ...key }: Table_SSESpecification) => ({ Enabled: SSEEnabled, ...key });

export const streamRequest = (StreamViewType: string) => ({ StreamEnabled: true, StreamViewType });

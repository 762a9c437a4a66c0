import { Glue } from '@aws-sdk/client-glue';
import { ACCOUNT as CatalogId, ifExists, uniqueName } from '../../support/aws.js';

const KmsKeyArn = `arn:aws:kms:us-east-1:${CatalogId}:key/1234abcd-12ab-34cd-56ef-1234567890ab`;

async function givenDatabase(sandbox) {
  const DatabaseName = uniqueName('lake');
  await sandbox.client(Glue).createDatabase({ DatabaseInput: { Name: DatabaseName } });
  return { DatabaseName };
}

const tableRow = {
  type: 'AWS::Glue::Table',
  given: givenDatabase,
  async observe(sandbox, { ref }, { DatabaseName }) {
    const table = (await ifExists(sandbox.client(Glue).getTable({ DatabaseName, Name: ref })))?.Table;
    return table && { ...table, Description: table.Description ?? null };
  },
};

const columns = (...names) => ({
  Location: 's3://lake/orders',
  Columns: names.map((Name) => ({ Name, Type: 'string' })),
});

const iceberg = (IcebergInput) => ({ IcebergInput: { MetadataOperation: 'CREATE', ...IcebergInput } });

export const rows = [
  {
    type: 'AWS::Glue::Database',
    given: () => ({ Name: uniqueName('sales') }),
    async observe(sandbox, { ref }) {
      const database = (await ifExists(sandbox.client(Glue).getDatabase({ Name: ref })))?.Database;
      return database && { ...database, Description: database.Description ?? null };
    },
    steps: ({ Name }) => [
      {
        properties: {
          CatalogId,
          DatabaseName: Name,
          DatabaseInput: { Name, Description: 'raw', Parameters: { tier: 1 } },
        },
        live: { Name, Description: 'raw', Parameters: { tier: '1' } },
        unread: ['DatabaseInput'],
      },
      {
        properties: { CatalogId, DatabaseName: Name, DatabaseInput: { Name, LocationUri: 's3://lake' } },
        live: { Description: null, LocationUri: 's3://lake' },
      },
    ],
    replacement: () => ({ CatalogId, DatabaseInput: {} }),
  },
  {
    ...tableRow,
    steps: ({ DatabaseName }) => [
      {
        properties: {
          CatalogId,
          DatabaseName,
          TableInput: {
            Description: 'raw',
            Parameters: { has_encrypted_data: true },
            StorageDescriptor: columns('id'),
          },
        },
        live: { Description: 'raw', Parameters: { has_encrypted_data: 'true' }, StorageDescriptor: columns('id') },
        unread: ['TableInput'],
      },
      {
        properties: { CatalogId, DatabaseName, TableInput: { StorageDescriptor: columns('id', 'total') } },
        live: { Description: null, StorageDescriptor: columns('id', 'total') },
      },
    ],
    replacement: ({ DatabaseName }) => ({ CatalogId, DatabaseName, TableInput: { Name: 'orders' } }),
  },
  {
    ...tableRow,
    title: 'Iceberg',
    steps: ({ DatabaseName }) => {
      const table = { CatalogId, DatabaseName, Name: 'events', OpenTableFormatInput: iceberg({ Version: '2' }) };
      const TableInputs = [{ StorageDescriptor: columns('id') }, { StorageDescriptor: columns('id', 'at') }, undefined];
      return TableInputs.map((TableInput) => ({
        properties: { ...table, ...(TableInput && { TableInput }) },
        live: { Name: 'events', Parameters: { table_type: 'ICEBERG' }, ...TableInput },
        unread: ['OpenTableFormatInput'],
      }));
    },
  },
  {
    type: 'AWS::Glue::SecurityConfiguration',
    given: () => ({ Name: uniqueName('secure') }),
    observe: async (sandbox, { id }) =>
      (await ifExists(sandbox.client(Glue).getSecurityConfiguration({ Name: id })))?.SecurityConfiguration,
    steps: ({ Name }) => [
      {
        properties: { Name, EncryptionConfiguration: { S3Encryptions: [{ S3EncryptionMode: 'SSE-KMS', KmsKeyArn }] } },
        live: { EncryptionConfiguration: { S3Encryption: [{ S3EncryptionMode: 'SSE-KMS', KmsKeyArn }] } },
      },
    ],
    replacement: ({ Name }) => ({
      Name,
      EncryptionConfiguration: { CloudWatchEncryption: { CloudWatchEncryptionMode: 'SSE-KMS', KmsKeyArn } },
    }),
  },
];

// Changes that DynamoDB cannot make. They are judged against the live table, so that undoing a refused one passes.
import type { TableDescription } from '@aws-sdk/client-dynamodb';
import type { Problem } from '../../core/errors.ts';
import { sameJson } from '../../core/json.ts';
import type { Table, Table_GlobalSecondaryIndex } from '../../schema/generated/aws-dynamodb.ts';

interface IndexLayout {
  KeySchema?: { AttributeName?: string; KeyType?: string }[];
  Projection?: { ProjectionType?: string; NonKeyAttributes?: string[] };
}

const layoutOf = ({ KeySchema, Projection }: IndexLayout) => ({
  keys: KeySchema,
  projection: [Projection?.ProjectionType, ...(Projection?.NonKeyAttributes ?? []).toSorted()],
});

export const keyAttributes = (keyed: readonly IndexLayout[]) =>
  keyed.flatMap(({ KeySchema = [] }) => KeySchema.map(({ AttributeName }) => AttributeName));

function reshapedIndex(live: IndexLayout, wanted: Table_GlobalSecondaryIndex): Problem[] {
  const [has, wants] = [layoutOf(live), layoutOf(wanted)];
  return (['keys', 'projection'] as const)
    .filter((part) => !sameJson(has[part], wants[part]))
    .map((part) => ({
      code: 'immutable-index',
      summary: `DynamoDB cannot change the ${part} of index ${wanted.IndexName}`,
      next: 'give the changed index a new name, or remove it in one deploy and add it back in the next.',
    }));
}

export function impossibleChanges(live: TableDescription, wanted: Table): Problem[] {
  const kept = (live.GlobalSecondaryIndexes ?? []).flatMap((has) => {
    const wants = wanted.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === has.IndexName);
    return wants && has.IndexStatus !== 'DELETING' ? [{ has, wants }] : [];
  });
  const keys = keyAttributes([live, ...(live.LocalSecondaryIndexes ?? []), ...kept.map(({ has }) => has)]);
  const retyped = (wanted.AttributeDefinitions ?? []).filter(({ AttributeName, AttributeType }) => {
    const has = live.AttributeDefinitions?.find((definition) => definition.AttributeName === AttributeName);
    return keys.includes(AttributeName) && has?.AttributeType !== AttributeType;
  });
  return [
    ...kept.flatMap(({ has, wants }) => reshapedIndex(has, wants)),
    ...retyped.map(({ AttributeName }) => ({
      code: 'immutable-key-type',
      summary: `DynamoDB cannot change the type of key attribute ${AttributeName}`,
      next: 'restore the type, or give a new name to the table or index that it is a key of, which replaces that.',
    })),
  ];
}

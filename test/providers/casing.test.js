import { CreateProjectInput$, Project$ } from '@aws-sdk/client-codebuild';
import { CreateCommitInput$ } from '@aws-sdk/client-codecommit';
import { CreateIcebergTableInput$, TableInput$ } from '@aws-sdk/client-glue';
import { expect, test } from 'vitest';
import { fromApi, toApi } from '../../src/providers/parts/casing.ts';

test("members take the API's case at every depth, and come back", () => {
  const written = { Source: { BuildSpec: 'a.yml', InsecureSsl: false }, Tags: [{ Key: 'Team', Value: 'Red' }] };
  const sent = toApi(CreateProjectInput$, written);
  expect(sent).toEqual({ source: { buildspec: 'a.yml', insecureSsl: false }, tags: [{ key: 'Team', value: 'Red' }] });
  expect(fromApi(Project$, sent, ['BuildSpec'])).toEqual(written);
});

test("users' keys, documents and unknown members stay as they are", () => {
  expect(toApi(TableInput$, { Parameters: { name: 1, Nested: { a: true } }, Stranger: { name: 1 } })).toEqual({
    Parameters: { name: '1', Nested: '{"a":true}' },
    Stranger: { name: 1 },
  });
  const schema = { Schema: { Fields: [{ Type: { type: 'list', name: 1 } }] } };
  expect(toApi(CreateIcebergTableInput$, schema)).toEqual(schema);
});

test('times and blobs are converted, and a bad time is named', () => {
  const times = toApi(TableInput$, { LastAccessTime: 86_400, LastAnalyzedTime: '1970-01-02T00:00:00Z' });
  expect(times).toEqual({ LastAccessTime: new Date(86_400_000), LastAnalyzedTime: new Date(86_400_000) });
  expect(fromApi(TableInput$, times).LastAccessTime).toBe('1970-01-02T00:00:00.000Z');
  expect(() => toApi(TableInput$, { LastAccessTime: 'soon' })).toThrow('LastAccessTime is not a time: soon');
  const commit = { PutFiles: [{ FileContent: 'é' }] };
  expect(toApi(CreateCommitInput$, commit).putFiles[0].fileContent).toEqual(Buffer.from([0xc3, 0xa9]));
  expect(fromApi(CreateCommitInput$, toApi(CreateCommitInput$, commit))).toEqual(commit);
});

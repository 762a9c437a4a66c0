import { Readable } from 'node:stream';
import { S3Client } from '@aws-sdk/client-s3';
import { expect, test } from 'vitest';
import { download } from '../../src/engine/templates/download.ts';
import { s3LocationOf } from '../../src/engine/templates/s3-url.ts';
import { parseTemplate } from '../../src/template/parse.ts';

test.each([
  ['s3://my.bucket/a/b.json', { bucket: 'my.bucket', key: 'a/b.json' }],
  ['https://s3.amazonaws.com/b/a%20b.json?versionId=7', { bucket: 'b', key: 'a b.json', version: '7' }],
  ['https://s3-eu-west-1.amazonaws.com/b/k', { bucket: 'b', key: 'k', region: 'eu-west-1' }],
  [
    'https://my.s3.bucket.s3.dualstack.cn-north-1.amazonaws.com.cn/k',
    { bucket: 'my.s3.bucket', key: 'k', region: 'cn-north-1' },
  ],
  ['https://b.s3.amazonaws.com.example.com/k', undefined],
  ['https://s3.amazonaws.com/b', undefined],
  ['child.yaml', undefined],
])('the place of %s', (url, location) => {
  expect(s3LocationOf(url)).toEqual(location);
});

test("a signed URL is sent as it is, without the caller's own signature", async () => {
  const sent = [];
  const handle = async (request) => {
    sent.push(request);
    return { response: { statusCode: 200, headers: {}, body: Readable.from([Buffer.from('{}')]) } };
  };
  const client = new S3Client({ region: 'eu-west-1', ignoreConfiguredEndpointUrls: true, requestHandler: { handle } });
  const aws = { region: 'eu-west-1', inRegion: () => aws, send: (_, command) => client.send(command) };

  expect(await download(aws, s3LocationOf('https://lent.s3.amazonaws.com/a%3Ab.yaml?X-Amz-Signature=a%2Fb'))).toBe(
    '{}',
  );
  expect(sent.map(({ hostname, path, query, headers }) => [hostname, path, query, headers])).toEqual([
    ['lent.s3.amazonaws.com', '/a%3Ab.yaml', { 'X-Amz-Signature': 'a/b' }, { host: 'lent.s3.amazonaws.com' }],
  ]);
});

test("YAML's short forms become functions, and a broken file is named", async () => {
  expect(await parseTemplate('Version: 2010-09-09\nA: !If [C, !GetAtt R.Arn, !GetAZs ""]', 'file')).toEqual({
    Version: '2010-09-09',
    A: { 'Fn::If': ['C', { 'Fn::GetAtt': 'R.Arn' }, { 'Fn::GetAZs': '' }] },
  });
  expect(await parseTemplate('A: |-\r  b\r  c\r', 'file')).toEqual({ A: 'b\nc' });
  await expect(parseTemplate('\r\n', 'file')).rejects.toMatchObject({ problems: [{ detail: 'It is empty.' }] });
  await expect(parseTemplate('a: [', 'child.yaml')).rejects.toThrow('child.yaml is neither JSON nor YAML');
});

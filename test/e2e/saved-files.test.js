import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { SSM } from '@aws-sdk/client-ssm';
import { expect, test } from 'vitest';
import { diff } from '../../dist/index.js';
import { libraryOptions } from '../support/library.js';
import { cdk, newProject } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const yaml = (Name) =>
  `Resources:
  Note:
    Type: AWS::SSM::Parameter
    Properties:
      Name: ${Name}
      Type: String
      Value: |-
        café
        crème
`.replaceAll('\n', '\r\n');

test('files from Windows, in a folder with spaces and accents, deploy as clean ones do', async () => {
  const project = await newProject(sandbox);
  const s3 = sandbox.client(S3);
  await s3.createBucket({ Bucket: 'templates' });
  await s3.putObject({ Bucket: 'templates', Key: 'inner.yaml', Body: utf16(yaml('remote')).swap16() });
  const saved = { marked: `\uFEFF${yaml('marked')}`, wide: utf16(yaml('wide')) };
  const nest = (stack, name, content) => {
    const path = project.write(`modèles à moi/${name}.yaml`, content);
    const { httpUrl } = new cdk.aws_s3_assets.Asset(stack, `${name}File`, { path });
    new cdk.CfnStack(stack, name, { templateUrl: httpUrl });
  };
  const app = project.synth((stack) => {
    for (const [name, content] of Object.entries(saved)) nest(stack, name, content);
    new cdk.CfnStack(stack, 'remote', { templateUrl: 'https://templates.s3.amazonaws.com/inner.yaml' });
    new cdk.CfnOutput(stack, 'Dish', { value: 'crème brûlée' });
  });
  const template = join(app, 'App.template.json');
  project.write(template.slice(project.directory.length), utf16(readFileSync(template, 'utf8')));
  const settings = utf16(JSON.stringify({ app, outputsFile: 'résultats/à lire.json' }));
  const cwd = dirname(project.write('mon été/cdk.json', settings));
  await project.run(['deploy', '--yes'], { cwd });

  const { Parameters } = await sandbox.client(SSM).getParameters({ Names: ['marked', 'wide', 'remote'] });
  expect(Parameters.map(({ Value }) => Value)).toEqual(Array(3).fill('café\ncrème'));
  expect(JSON.parse(readFileSync(join(cwd, 'résultats/à lire.json'), 'utf8'))).toEqual({
    App: { Dish: 'crème brûlée' },
  });

  const latin = project.synth((stack) => nest(stack, 'latin', Buffer.from(yaml('latin'), 'latin1')));
  await expect(diff({ ...libraryOptions(sandbox, project), app: latin })).rejects.toThrow(
    /\.yaml: .*neither UTF-8 nor/,
  );
});

import { SSM } from '@aws-sdk/client-ssm';
import { expect, onTestFinished, test } from 'vitest';
import { Access } from '../../src/aws/access.ts';
import { MINUTE } from '../../src/core/clock.ts';
import { parameter } from '../../src/providers/ssm/parameter.ts';
import { loadSchemas } from '../../src/schema/load.ts';
import { ifExists, uniqueName } from '../support/aws.js';
import { answer, useSandbox } from '../support/sandbox.js';
import { useLife } from './life.js';

const schemas = await loadSchemas([parameter.type]);
const sandbox = useSandbox();
const lifeOf = useLife(sandbox);
const life = () => lifeOf(parameter, schemas.get(parameter.type));

const stored = async (Name) => (await ifExists(sandbox.client(SSM).getParameter({ Name })))?.Parameter;

test("a create never overwrites a stranger's parameter, and find shows what that holds", async () => {
  const Name = uniqueName('/shop/size');
  await sandbox.client(SSM).putParameter({ Name, Type: 'StringList', Value: 'theirs' });
  const creation = life().intend({ Name, Type: 'String', Value: 'ours' });
  await expect(life().create(creation)).rejects.toThrow('ParameterAlreadyExists');
  expect((await parameter.find(creation)).attributes).toMatchObject({ Type: 'StringList', Value: 'theirs' });
});

test('a tag edit makes no new version', async () => {
  const { resource } = await life().create(life().intend({ Type: 'String', Value: 'same' }));
  await life().update(resource, { ...resource.properties, Tags: { team: 'blue' } });
  expect(await stored(resource.id)).toMatchObject({ Version: 1 });
});

test('a SecureString is refused', async () => {
  const creation = life().intend({ Type: 'SecureString', Value: 'hunter2' });
  await expect(life().create(creation)).rejects.toThrow('cannot make a SecureString');
  expect(await stored(creation.name)).toBeUndefined();
});

test('an image id that SSM accepts and then drops is reported', async () => {
  onTestFinished(
    sandbox.intercept((call, forward) =>
      call.operation === 'PutParameter' ? answer(call, { Version: 1 }) : forward(),
    ),
  );
  let now = Date.now();
  const hurried = { now: () => now, sleep: async () => void (now += MINUTE) };
  const access = await Access.open({ endpoint: sandbox.endpoint }, process.env, hurried);
  onTestFinished(() => access.close());

  const creation = life().intend({ Type: 'String', DataType: 'aws:ec2:image', Value: 'ami-00000000' });
  const accepted = await parameter.create(creation);
  expect(accepted.ready).toBe(false);
  const settling = parameter.settle({ ...creation, ...accepted, aws: access.aws() });
  await expect(settling).rejects.toThrow('has not accepted "ami-00000000"');
});

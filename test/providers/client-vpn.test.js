import { expect, onTestFinished, test } from 'vitest';
import { ENDPOINT } from '../support/client-vpn.js';
import { useSubjects } from './subject.js';

const { sandbox, subject } = useSubjects();

test("an endpoint's authorization policy is set, changed and removed", async () => {
  let PolicyDocument;
  // These calls are newer than the sandbox's API model, so they are read from the wire.
  const keepPolicy = (call, forward) => {
    if (!call.operation.endsWith('AuthorizationPolicy')) return forward();
    if (call.writes) PolicyDocument = new URLSearchParams(call.request.body.toString()).get('PolicyDocument');
    const body = `<Response>${PolicyDocument ? `<policyDocument>${PolicyDocument}</policyDocument>` : ''}</Response>`;
    return { status: 200, headers: {}, body: Buffer.from(body) };
  };
  onTestFinished(sandbox.intercept(keepPolicy));
  const endpoints = await subject('AWS::EC2::ClientVpnEndpoint');
  const permitting = (whom) => ({ ...ENDPOINT, AuthorizationPolicy: { PolicyDocument: `permit ${whom}` } });

  const first = await endpoints.make(permitting('admins'));
  expect(PolicyDocument).toBe('permit admins');
  const second = await endpoints.update(first, permitting('all'));
  expect((await endpoints.read(second)).properties.AuthorizationPolicy).toEqual({ PolicyDocument: 'permit all' });
  await endpoints.update(second, ENDPOINT);
  expect(PolicyDocument).toBeNull();
});

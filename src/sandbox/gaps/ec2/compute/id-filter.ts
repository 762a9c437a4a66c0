import type { Filter } from '@aws-sdk/client-ec2';

/** For a filter by id that moto lacks: the request without it, and the test that takes its place. */
export function withoutIdFilter<Input extends { Filters?: Filter[] }>(input: Input, name: string) {
  const byId = input.Filters?.find(({ Name }) => Name === name);
  return {
    request: { ...input, Filters: input.Filters?.filter((each) => each !== byId) },
    selects: (id: string | undefined) => byId?.Values?.some((value) => value === id) ?? true,
  };
}

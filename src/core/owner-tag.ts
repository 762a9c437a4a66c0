/** The tag by which a resource whose id AWS assigns is found again after a lost reply. */
export const OWNER_TAG_KEY = 'crowfly:owner';

const LONGEST_VALUE = 256;

export function ownerTag(stateLocation: string, token: string) {
  const location = stateLocation.replace(/[^\w.:/=+@-]/g, '_').slice(-(LONGEST_VALUE - token.length - 1));
  return { key: OWNER_TAG_KEY, value: `${location}@${token}` };
}

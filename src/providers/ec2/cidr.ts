import { BlockList, isIPv4, isIPv6 } from 'node:net';

/** AWS zeroes host bits and shortens IPv6, so a block may read back as other text. */
export function sameBlock(a: string | undefined, b: string | undefined): boolean {
  if (a === undefined || b === undefined || a === b) return a === b;
  const [[one = '', length], [other = '', otherLength]] = [a.split('/'), b.split('/')] as [string[], string[]];
  const family = isIPv4(one) && isIPv4(other) ? 'ipv4' : isIPv6(one) && isIPv6(other) && 'ipv6';
  if (!family || length !== otherLength || !(Number(length) <= (family === 'ipv4' ? 32 : 128))) return false;
  const block = new BlockList();
  block.addSubnet(one, Number(length), family);
  return block.check(other, family);
}

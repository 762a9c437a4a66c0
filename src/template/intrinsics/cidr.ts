import { type Intrinsic, operandsOf } from '../evaluation.ts';
import { fault, quoted } from '../faults.ts';
import { readInteger } from '../scalars.ts';
import { derive } from '../sealing.ts';
import { withPlaceholders } from '../unknowns.ts';

const MOST_BLOCKS = 256;

interface Family {
  readonly bits: number;
  parse(address: string): bigint | undefined;
  format(address: bigint): string;
}

const fromGroups = (groups: readonly number[], width: bigint) =>
  groups.reduce((address, group) => (address << width) | BigInt(group), 0n);

const toGroups = (address: bigint, count: number, width: number) =>
  Array.from({ length: count }, (_, i) => BigInt.asUintN(width, address >> BigInt((count - 1 - i) * width)));

/** The URL parser checks an IPv6 address and gives its shortest form. */
function canonicalIpv6(address: string): string | undefined {
  const url = `http://[${address}]`;
  return /^[\da-f:.]+$/i.test(address) && URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : undefined;
}

const IPV4: Family = {
  bits: 32,
  parse(address) {
    const octets = address.split('.').map(Number);
    return /^\d{1,3}(\.\d{1,3}){3}$/.test(address) && Math.max(...octets) < 256 ? fromGroups(octets, 8n) : undefined;
  },
  format: (address) => toGroups(address, 4, 8).join('.'),
};

const IPV6: Family = {
  bits: 128,
  parse(address) {
    const halves = canonicalIpv6(address)?.split('::');
    if (!halves) return undefined;
    const [head = [], tail = []] = halves.map((half) => half.match(/\w+/g)?.map((group) => parseInt(group, 16)));
    return (fromGroups(head, 16n) << BigInt(16 * (8 - head.length))) | fromGroups(tail, 16n);
  },
  format(address) {
    const full = toGroups(address, 8, 16)
      .map((group) => group.toString(16))
      .join(':');
    return canonicalIpv6(full) ?? full;
  },
};

function parseBlock(block: string) {
  const [, address = '', prefix] = /^(.+)\/(\d{1,3})$/.exec(block) ?? [];
  const family = address.includes(':') ? IPV6 : IPV4;
  const parsed = family.parse(address);
  const hostBits = family.bits - Number(prefix);
  if (parsed === undefined || hostBits < 0) return undefined;
  return { family, hostBits, start: (parsed >> BigInt(hostBits)) << BigInt(hostBits) };
}

export const cidr: Intrinsic = (argument, evaluation) => {
  const [blockNode, countNode, bitsNode] = operandsOf('Fn::Cidr', argument, ['block', 'count', 'hostBits']);
  const operands = [
    evaluation.text(blockNode, 'the block of Fn::Cidr'),
    evaluation.text(countNode, 'the count of Fn::Cidr'),
    evaluation.text(bitsNode, 'the host bits of Fn::Cidr'),
  ] as const;
  const refuse = (reason: string, next: string) =>
    fault('bad-expression', `Fn::Cidr of ${operands.map(withPlaceholders).map(quoted).join(', ')} ${reason}`, next);

  return derive(evaluation.outside, 'Fn::Cidr', operands, (blockText, countText, bitsText) => {
    const block = parseBlock(blockText);
    if (!block) throw refuse('has no valid block', 'Give one such as 10.0.0.0/16 or 2001:db8::/56.');
    const count = readInteger(countText) ?? 0;
    if (count < 1 || count > MOST_BLOCKS) throw refuse('has no valid count', `Give one from 1 to ${MOST_BLOCKS}.`);
    const bits = readInteger(bitsText) ?? -1;
    if (bits < 0) throw refuse('has no valid number of host bits', 'Give a whole number: 8 makes IPv4 blocks of /24.');
    if (count > 2 ** (block.hostBits - bits)) {
      throw refuse('does not fit in its block', 'Ask for fewer or smaller blocks, or start from a larger one.');
    }
    const { family, start } = block;
    return Array.from(
      { length: count },
      (_, i) => `${family.format(start + (BigInt(i) << BigInt(bits)))}/${family.bits - bits}`,
    );
  });
};

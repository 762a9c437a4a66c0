export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const shortType = (type: string) => type.replace(/^AWS::/, '');

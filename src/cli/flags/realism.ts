import { usageError, type Flags, type Reader, type Values } from './flag.ts';

const share: Reader<number> = {
  placeholder: 'share',
  read(value, flag) {
    const scale = /^\d*\.?\d+$/.test(value) ? Number(value) : 0;
    if (scale > 0 && scale <= 1) return scale;
    const next = "give a share of AWS's time above 0 and up to 1, such as 0.1. For no delays, use --no-realistic.";
    throw usageError(`${flag} cannot be "${value}"`, next);
  },
};

export const realismFlags = {
  realistic: { help: "give the sandbox AWS's delays, throttling and conflicts, until --no-realistic" },
  timeScale: { takes: share, help: "realistic, in this share of AWS's time, such as 0.1 (default: 1)" },
} satisfies Flags;

type Realism = Values<typeof realismFlags>;

/** 0 turns realism off, and undefined leaves the sandbox as it is. */
export function timeScaleOf({ realistic, timeScale }: Realism): number | undefined {
  if (realistic === false && timeScale !== undefined) {
    throw usageError('--time-scale contradicts --no-realistic', 'leave one of them out.');
  }
  return timeScale ?? (realistic === undefined ? undefined : Number(realistic));
}

/** Someone who forgot `--sandbox` would otherwise reach real AWS. */
export function refuseRealismOutsideSandbox(values: Realism): void {
  if (timeScaleOf(values) === undefined) return;
  const flag = values.timeScale ? '--time-scale' : values.realistic ? '--realistic' : '--no-realistic';
  throw usageError(`${flag} is only for the sandbox`, 'add --sandbox, or leave it out to use AWS.');
}

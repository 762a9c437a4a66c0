// Each reader turns the text of a flag's value into an option, or refuses it.
import { parseDuration } from '../../core/duration.ts';
import type { DurationByType } from '../../core/limits.ts';
import { didYouMean } from '../../core/nearest.ts';
import { usageError, type Reader } from './flag.ts';

type Pairs = Readonly<Record<string, string>>;

const RESOURCE_TYPE = /^(Custom::[\w@-]+|[A-Za-z\d]+::[A-Za-z\d]+::[A-Za-z\d]+)$/;

export const text = (placeholder: string): Reader<string> => ({
  placeholder,
  read(value, flag) {
    if (value) return value;
    throw usageError(`${flag} is empty`, 'give it a value, or leave it out.');
  },
});

export const texts = (placeholder: string): Reader<readonly string[]> => ({
  placeholder,
  read: (value, flag, previous = []) => [...previous, text(placeholder).read(value, flag)],
});

export const choice = <const T extends string>(...choices: T[]): Reader<T> => ({
  placeholder: 'choice',
  choices,
  read(value, flag) {
    const chosen = choices.find((candidate) => candidate === value);
    if (chosen) return chosen;
    throw usageError(`${flag} cannot be "${value}"`, `${didYouMean(value, choices)}Use one of ${choices.join(', ')}.`);
  },
});

export const count: Reader<number> = {
  placeholder: 'n',
  read(value, flag) {
    if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
    throw usageError(`${flag} cannot be "${value}"`, 'give a whole number, 1 or more.');
  },
};

export const pairs = (placeholder: string): Reader<Pairs> => ({
  placeholder,
  read(value, flag, previous) {
    const split = value.indexOf('=');
    if (split > 0) return { ...previous, [value.slice(0, split)]: value.slice(split + 1) };
    // The text is not repeated, since it may be a password.
    throw usageError(`a value of ${flag} has no ${split === 0 ? 'key' : '"="'}`, `write ${flag} ${placeholder}.`);
  },
});

export const accountAccess: Reader<Readonly<Record<string, { profile?: string; roleArn?: string }>>> = {
  placeholder: 'role-arn|id=profile',
  read(value, flag, previous) {
    const [, ofRole] = /^arn:[\w-]+:iam::(\d{12}):role\/./.exec(value) ?? [];
    if (ofRole) return { ...previous, [ofRole]: { roleArn: value } };
    const [, account, profile] = /^(\d{12})=(.+)$/.exec(value) ?? [];
    if (account) return { ...previous, [account]: { profile } };
    throw usageError(
      `${flag} cannot be "${value}"`,
      "give a role's ARN, or an account id and a profile: 111122223333=prod.",
    );
  },
};

/** In milliseconds. */
export const duration: Reader<number> = {
  placeholder: 'duration',
  read(value, flag) {
    const ms = parseDuration(value);
    if (ms !== undefined) return ms;
    throw usageError(`${flag} cannot be "${value}"`, 'give a duration with its unit, such as 90s, 5m or 1h30m.');
  },
};

export const durationByType: Reader<DurationByType> = {
  placeholder: '[type=]duration',
  read(value, flag, previous) {
    const split = value.indexOf('=');
    const type = split < 0 ? undefined : value.slice(0, split);
    if (type !== undefined && !RESOURCE_TYPE.test(type)) {
      throw usageError(`"${type}" in ${flag} is not a resource type`, `write ${flag} AWS::DynamoDB::Table=1h.`);
    }
    const ms = duration.read(value.slice(split + 1), flag);
    if (ms === 0) throw usageError(`${flag} cannot be zero`, 'give a duration such as 90s, 5m or 1h30m.');
    return type ? { ...previous, byType: { ...previous?.byType, [type]: ms } } : { ...previous, default: ms };
  },
};

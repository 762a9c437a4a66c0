// Which credentials serve which account.
import type { AccessOptions, AccountAccess } from '../aws/access-options.ts';
import { Access, type OpenOptions } from '../aws/access.ts';
import type { Clock } from '../core/clock.ts';
import { entryOf } from '../core/collections.ts';
import { CrowflyError } from '../core/errors.ts';
import { own } from '../core/json.ts';

const ACCOUNT_PLACEHOLDER = '${AWS::AccountId}';

export class Accounts {
  readonly #found = new Map<string, Promise<Access | undefined>>();
  readonly #opened: Access[] = [];

  private constructor(
    /** The user's own credentials, before any role. */
    private readonly base: Access,
    /** For the stacks that name no account. */
    readonly main: Access,
    private readonly options: AccessOptions,
    private readonly openProfile: (profile: string) => Promise<Access>,
  ) {}

  static async open(options: OpenOptions, env: NodeJS.ProcessEnv, clock: Clock): Promise<Accounts> {
    const base = await Access.open(options, env, clock);
    const { roleArn } = options;
    const ownRole = roleArn?.includes(ACCOUNT_PLACEHOLDER)
      ? roleArn.replace(ACCOUNT_PLACEHOLDER, await base.account())
      : roleArn;
    const openProfile = (profile: string) => Access.open({ ...options, profile, region: base.region }, env, clock);
    return new Accounts(base, ownRole ? base.asRole(ownRole) : base, options, openProfile);
  }

  /** Undefined when nothing says how to reach the account. */
  accessTo(account: string): Promise<Access | undefined> {
    return entryOf(this.#found, account, async () => {
      const { accounts, roleArn } = this.options;
      const named = own(accounts, account);
      if (named) return this.#checked(account, await this.#open(named));
      if ((await this.main.account()) === account) return this.main;
      return roleArn?.includes(ACCOUNT_PLACEHOLDER)
        ? this.base.asRole(roleArn.replace(ACCOUNT_PLACEHOLDER, account))
        : undefined;
    });
  }

  close(): void {
    for (const access of [this.base, ...this.#opened]) access.close();
  }

  async #open({ profile, roleArn }: AccountAccess): Promise<Access> {
    // Credentials that were given, such as the sandbox's, are never left for a profile's.
    const viaProfile = profile !== undefined && !this.options.credentials;
    const source = viaProfile ? await this.openProfile(profile) : this.base;
    if (viaProfile) this.#opened.push(source);
    return roleArn === undefined ? source : source.asRole(roleArn);
  }

  async #checked(account: string, access: Access): Promise<Access> {
    const actual = await access.account();
    if (actual === account) return access;
    const summary = `the role or profile given for account ${account} leads to account ${actual}`;
    throw new CrowflyError({ code: 'wrong-account', summary, next: 'correct --accounts, or "accounts" in cdk.json.' });
  }
}

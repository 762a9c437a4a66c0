export interface TransportOptions {
  readonly proxy?: string;
  readonly caBundlePath?: string;
}

/** The SDK's own shape, spelt out so that the library's types need no package of the SDK's. */
export interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly expiration?: Date;
}

/** How to reach one account: a profile, a role, or a role assumed with a profile. */
export interface AccountAccess {
  readonly profile?: string;
  readonly roleArn?: string;
}

export interface AccessOptions extends TransportOptions {
  readonly profile?: string;
  /** For stacks that name none. Default: the environment's or the profile's, else us-east-1. */
  readonly region?: string;
  /** A role to assume for every call. `${AWS::AccountId}` in it stands for each stack's account. */
  readonly roleArn?: string;
  /** By account id, for stacks in other accounts. Added to those of cdk.json. */
  readonly accounts?: Readonly<Record<string, AccountAccess>>;
  /** In place of the SDK's usual chain. */
  readonly credentials?: Credentials | (() => Promise<Credentials>);
  /** Where every call goes, in place of AWS. */
  readonly endpoint?: string;
}

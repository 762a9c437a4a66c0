export interface S3Location {
  readonly bucket: string;
  readonly key: string;
  readonly version?: string;
  readonly region?: string;
  /** The URL, if it carries its own permission. */
  readonly signed?: URL;
}

/** `[<bucket>.]s3[.dualstack][.<region>].amazonaws.com`, or the older `s3-<region>`, in any partition. */
const S3_HOST =
  /^(?:(.+)\.)?s3(?:-fips|-external-1)?(?:\.dualstack)?(?:[.-]([a-z]+(?:-[a-z]+)+-\d+))?\.(?:amazonaws\.(?:com|com\.cn|eu)|c2s\.ic\.gov|sc2s\.sgov\.gov|cloud\.adc-e\.uk|csp\.hci\.ic\.gov)$/;

function decoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** Undefined for a URL that does not name an object in S3. */
export function s3LocationOf(text: string): S3Location | undefined {
  const [, plainBucket, plainKey] = /^s3:\/\/([^/]+)\/(.+)$/.exec(text) ?? [];
  if (plainBucket && plainKey) return { bucket: plainBucket, key: plainKey };
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const host = url && /^https?:$/.test(url.protocol) ? S3_HOST.exec(url.hostname) : undefined;
  if (!url || !host) return undefined;
  const steps = decoded(url.pathname).split('/').slice(1);
  const bucket = host[1] ?? steps.shift();
  const key = steps.join('/');
  if (!bucket || !key) return undefined;
  const signed = ['X-Amz-Signature', 'Signature'].some((name) => url.searchParams.has(name)) ? url : undefined;
  return { bucket, key, region: host[2], version: url.searchParams.get('versionId') ?? undefined, signed };
}

export const isS3Host = (hostname: string) => S3_HOST.test(hostname);

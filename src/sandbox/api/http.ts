/** Header names are in lower case. */
export type Headers = Readonly<Record<string, string>>;

export interface HttpRequest {
  readonly method: string;
  /** The path and query, exactly as sent. */
  readonly url: string;
  readonly headers: Headers;
  /** Names and values in turn, as they were sent. */
  readonly rawHeaders?: readonly string[];
  readonly body: Buffer;
}

export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  /** More headers, which may repeat: names and values in turn. */
  readonly rawHeaders?: readonly string[];
  readonly body: Buffer;
}

/** Splits a request's URL by hand: `new URL` would rewrite S3 keys that hold `..` or `//`. */
export function splitUrl(url: string): { path: string; query: URLSearchParams } {
  const mark = url.indexOf('?');
  if (mark < 0) return { path: url, query: new URLSearchParams() };
  return { path: url.slice(0, mark), query: new URLSearchParams(url.slice(mark + 1)) };
}

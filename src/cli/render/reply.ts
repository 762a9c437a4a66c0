const SCALAR = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** A function's reply with its secrets masked. JSON stays JSON, on one line, and keeps the digits of its numbers. */
export function maskedReply(payload: string, mask: (text: string) => string): { text: string; value: unknown } {
  try {
    JSON.parse(payload);
  } catch {
    return { text: mask(payload), value: mask(payload) };
  }
  const text = payload
    .trim()
    .replace(/[\t\r\n]+/g, ' ')
    .replace(SCALAR, (written) => {
      const plain = written.startsWith('"') ? (JSON.parse(written) as string) : written;
      const masked = mask(plain);
      return masked === plain ? written : JSON.stringify(masked);
    });
  return { text, value: JSON.parse(text) };
}

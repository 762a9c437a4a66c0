import { CrowflyError } from './errors.ts';

/** Windows editors and PowerShell write byte-order marks and UTF-16. Our formats start with ASCII, so a zero betrays it too. */
function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff || second === 0) return 'utf-16le';
  return first === 0xfe || first === 0 ? 'utf-16be' : 'utf-8';
}

/** The text of a file that a person may have saved. Any other encoding is refused, since it could only be guessed. */
export function decodeText(bytes: Uint8Array, at: string): string {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    const summary = 'the file is neither UTF-8 nor UTF-16 text';
    throw new CrowflyError({ code: 'unreadable-file', summary, at, next: 'save it as UTF-8.' });
  }
}

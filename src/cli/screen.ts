import { paint, type Line } from './render/line.ts';

const PIPE_WIDTH = 120;

export const isOn = (variable: string | undefined) => Boolean(variable) && variable !== '0' && variable !== 'false';

/** Standard output or standard error, be it a terminal, a pipe or a file. */
export class Screen {
  readonly isTerminal: boolean;
  readonly colour: boolean;
  /** Whether the last thing printed was a line with text on it. */
  afterText = false;

  constructor(
    readonly stream: NodeJS.WriteStream,
    env: NodeJS.ProcessEnv,
    colour?: boolean,
  ) {
    this.isTerminal = stream.isTTY && env.TERM !== 'dumb';
    this.colour = colour ?? (!env.NO_COLOR && (env.FORCE_COLOR ? isOn(env.FORCE_COLOR) : this.isTerminal));
  }

  get width(): number {
    return this.stream.columns || PIPE_WIDTH;
  }

  get height(): number {
    return this.stream.rows || 24;
  }

  print(lines: readonly Line[]): void {
    const last = lines.at(-1);
    if (!last) return;
    // A blank line sets a block off from what came before, so it needs something before it.
    this.write(paint(lines[0]?.length === 0 && !this.afterText ? lines.slice(1) : lines, this.colour));
    this.afterText = last.length > 0;
  }

  write(text: string): void {
    if (this.stream.writable) this.stream.write(text);
  }
}

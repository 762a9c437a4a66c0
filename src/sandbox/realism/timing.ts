/** How long things take in the sandbox. */
export class Timing {
  /** The share of AWS's time. At 0 everything is done at once, and the sandbox is not realistic. */
  scale = 0;

  get realistic(): boolean {
    return this.scale > 0;
  }

  /** When something that starts now, and takes `ms` on AWS, is done. */
  after(ms: number): number {
    return Date.now() + ms * this.scale;
  }
}

export const hasPassed = (time: number) => Date.now() >= time;

/** Node starts with little room for new objects, and spends a tenth of a short run collecting them. */
export const YOUNG_GENERATION = ['--min-semi-space-size=32', '--max-semi-space-size=32'];

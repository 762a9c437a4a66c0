/** Given no logger, the SDK writes its warnings to the console. */
export const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

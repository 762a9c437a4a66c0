/** What the library's actions need to work on the sandbox, without asking. */
export const libraryOptions = (sandbox, { directory }) => ({
  cwd: directory,
  env: { XDG_CACHE_HOME: directory },
  endpoint: sandbox.endpoint,
  credentials: { accessKeyId: 'sandbox', secretAccessKey: 'sandbox' },
  yes: true,
});

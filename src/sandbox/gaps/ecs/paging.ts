export function pageOf<T>(all: readonly T[], size: number, token: string | undefined) {
  const from = Number(token ?? 0);
  const to = from + size;
  return { page: all.slice(from, to), nextToken: to < all.length ? String(to) : undefined };
}

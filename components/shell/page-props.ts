export type Query = Record<string, string | undefined>;

export interface PageProps<Params> {
  params: Promise<Params>;
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}

const LONGEST_VALUE = 1000;

/** The first value of each key. Empty ones, which a form sends, are left out. */
export async function queryOf({ searchParams }: PageProps<unknown>): Promise<Query> {
  return Object.fromEntries(
    Object.entries(await searchParams).map(([key, value]) => [
      key,
      [value].flat()[0]?.slice(0, LONGEST_VALUE) || undefined,
    ]),
  );
}

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** The same list with some filters changed. It starts at its first page again. */
export function withFilters(path: string, query: Query, changes: Query): string {
  return withQuery(path, { ...query, cursor: undefined, before: undefined, ...changes });
}

// Texts that cost the most for their size, the same in every run.
export const KIB = 1024;

export function numbers(seed: number): () => number {
  let state = seed + 1;
  return () => (state = (state * 48271) % 2147483647);
}

export function shuffled<T>(items: readonly T[], seed: number): T[] {
  const next = numbers(seed);
  return items
    .map((item) => ({ item, place: next() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}

export const filled = (piece: string, chars: number): string =>
  piece.repeat(Math.floor(chars / piece.length));

export const lines = (count: number, line: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('');

/** Words that never repeat, with humps and accents, for the search index. */
export function distinctWords(chars: number, seed: number): string {
  const next = numbers(seed);
  return Array.from({ length: chars / 12 }, () => `é${next().toString(36)}Xy `).join('');
}

export const table = (rows: number): string =>
  `| a | b | c |\n|---|---|---|\n${lines(rows, (n) => `| ${n} | one | two |`)}`;

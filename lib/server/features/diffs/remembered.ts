/** The latest results of work whose key says all that it depends on. A failure is not kept. */
export class Remembered<T> {
  private readonly results = new Map<string, Promise<T>>();

  constructor(private readonly size: number) {}

  get(key: string, work: () => Promise<T>): Promise<T> {
    const { results } = this;
    const result = results.get(key) ?? work();
    results.delete(key);
    results.set(key, result);
    result.catch(() => results.delete(key));
    for (const oldest of [...results.keys()].slice(0, -this.size)) results.delete(oldest);
    return result;
  }

  forget(key: string): void {
    this.results.delete(key);
  }
}

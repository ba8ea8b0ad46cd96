// Reads a folder's list of files, which any token can write and which may have a million entries.
import { LIMITS } from '@/lib/domain/model/limits';
import { listingEntrySchema, type ListingEntry } from '@/lib/protocol/listing';
import { inGroups } from '../../concurrency';
import { flatten } from '../../json';
import { breathe } from '../../threads/breathe';
import { runTask, type Task } from '../../threads/task';

/** The shortest entries that there can be take ten. */
const FEWEST_BYTES_PER_VALUE = 6;
const GROUP_ENTRIES = 1000;

function parse(content: Buffer): unknown {
  if (flatten(content, LIMITS.nesting) > content.length / FEWEST_BYTES_PER_VALUE + 10) return;
  try {
    return (JSON.parse(content.toString()) as { entries?: unknown }).entries;
  } catch {
    return undefined;
  }
}

/** The entries by name, as JSON in groups: objects would all be copied in one go. */
export const listingTask: Task<[Uint8Array], string[] | undefined> = {
  name: 'listing',
  size: (content) => content.length,
  inlineUpTo: 256 * 1024,
  run(content) {
    // A copy, since parsing changes it.
    const values = parse(Buffer.from(content));
    if (!Array.isArray(values)) return undefined;
    const entries: ListingEntry[] = [];
    for (const value of values) {
      const entry = listingEntrySchema.safeParse(value).data;
      if (!entry) return undefined;
      entries.push(entry);
    }
    entries.sort((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)));
    return [...inGroups(entries, GROUP_ENTRIES)].map((group) => JSON.stringify(group));
  },
};

export async function holdsEntries(content: Buffer): Promise<boolean> {
  return (await runTask(listingTask, content)) !== undefined;
}

/** Gives each entry to `take`, in the order of their names. False if it is no listing. */
export async function eachEntry(
  content: Buffer,
  take: (entry: ListingEntry) => void,
): Promise<boolean> {
  const groups = await runTask(listingTask, content);
  for (const group of groups ?? []) {
    await breathe();
    for (const entry of JSON.parse(group) as ListingEntry[]) take(entry);
  }
  return groups !== undefined;
}

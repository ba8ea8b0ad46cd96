// Stores a project's own prices. `costOf` applies them.
import { WaypostError } from '@/lib/domain/errors';
import { changesOf } from '@/lib/domain/form-changes';
import type { Price } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { describePrice } from '@/lib/domain/price-entry';
import { lockProject, transaction } from '../../store/db';
import { audit, type Author } from '../audit/record';

interface PriceChange {
  model: string;
  /** The project's price that the person was looking at, if it had one. */
  before?: Price;
  /** Absent to remove it. */
  after?: Price;
}

const wordsOf = (price: Price | undefined): string | undefined => price && describePrice(price);

/** Changes one row, so that two people's edits of different models both hold. */
export async function changePrice(
  projectId: string,
  { model, before, after: wanted }: PriceChange,
  by: Author,
): Promise<void> {
  await transaction(async (tx) => {
    await lockProject(tx, projectId);
    const where = { id: projectId };
    const all: Price[] = JSON.parse((await tx.project.findUniqueOrThrow({ where })).prices);
    const current = all.find((price) => price.model.toLowerCase() === model.toLowerCase());
    const isEdit = current && before && wanted;
    const after = isEdit ? { ...current, ...changesOf(current, wanted, before) } : wanted;
    const [was, is] = [wordsOf(current), wordsOf(after)];
    if (was === is) return;
    if (!isEdit && was !== wordsOf(before)) {
      const now = was ? `is now: ${was}` : 'has been removed';
      throw new WaypostError(
        'conflict',
        before ? `The price of ${model} ${now}.` : `${model} has a price already: ${was}.`,
        'Nothing was changed. Reload the page, and edit it there if you still want to.',
      );
    }
    const prices = [...all.filter((price) => price !== current), ...(after ? [after] : [])];
    if (prices.length > LIMITS.prices) {
      const message = `A project has at most ${LIMITS.prices} prices of its own.`;
      throw new WaypostError('conflict', message, 'Remove one that is no longer used.');
    }
    prices.sort((a, b) => a.model.localeCompare(b.model));
    await tx.project.update({ where, data: { prices: JSON.stringify(prices) } });
    const summary = is ? `Set the price of ${model}: ${is}` : `Removed the price of ${model}`;
    const action = is ? 'price.saved' : 'price.removed';
    await audit(tx, projectId, by, action, was ? `${summary} (was ${was})` : summary);
  });
}

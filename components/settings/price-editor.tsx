'use client';

import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { saveModelPrice } from '@/app/[project]/settings/prices/actions';
import { textOf } from '@/components/forms/fields';
import { FormDialog } from '@/components/forms/form-dialog';
import { Field, Input } from '@/components/ui/field';
import type { Price } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import {
  RATE_LABELS,
  RATES,
  rateText,
  readPrice,
  type Rate,
  type TypedPrice,
} from '@/lib/domain/price-entry';

interface PriceEditorProps {
  project: string;
  /** Absent for a model that the person names. */
  model?: string;
  price?: Price;
  /** The price is the project's, and not a built-in one. */
  isOwn?: boolean;
}

const FALLBACKS: Partial<Record<Rate, string>> = {
  cacheRead: 'As input',
  cacheWrite: 'As input',
  cacheWriteLong: 'As cache write',
};

function PriceFields({ model, price }: PriceEditorProps): ReactNode {
  return (
    <>
      {model === undefined && (
        <Field label="Model" hint="As a turn shows it. A date at its end may be left off.">
          <Input name="model" required maxLength={LIMITS.nameChars} autoFocus />
        </Field>
      )}
      <p className="text-muted">US dollars for a million tokens.</p>
      <div className="grid grid-cols-2 gap-4">
        {RATES.map((rate) => (
          <Field key={rate} label={RATE_LABELS[rate]}>
            <Input
              name={rate}
              inputMode="decimal"
              autoComplete="off"
              maxLength={30}
              required={!FALLBACKS[rate]}
              placeholder={FALLBACKS[rate]}
              defaultValue={rateText(price?.[rate])}
            />
          </Field>
        ))}
      </div>
    </>
  );
}

export function PriceEditor(props: PriceEditorProps): ReactNode {
  const { project, model, price, isOwn } = props;
  const verb = price ? 'Edit' : 'Set price';
  const typedIn = (data: FormData): TypedPrice => ({
    model: model ?? textOf(data, 'model'),
    ...Object.fromEntries(RATES.map((rate) => [rate, textOf(data, rate)])),
  });
  return (
    <FormDialog
      trigger={
        model ? (
          verb
        ) : (
          <>
            <Plus /> Add price
          </>
        )
      }
      triggerProps={
        model ? { size: 'sm', 'aria-label': `${verb}: ${model}` } : { variant: 'primary' }
      }
      title={model ? `Price of ${model}` : 'Add a price'}
      submitLabel="Save price"
      name={model ? 'price' : 'price.add'}
      about={model}
      action={saveModelPrice.bind(null, project)}
      input={(data, seen) => ({
        typed: typedIn(data),
        before: isOwn ? readPrice(typedIn(seen)) : undefined,
      })}
    >
      <PriceFields {...props} />
    </FormDialog>
  );
}

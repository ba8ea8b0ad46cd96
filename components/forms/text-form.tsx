'use client';

import type { ComponentProps, ReactNode } from 'react';
import { Textarea } from '@/components/ui/field';
import { textOf } from './fields';
import { Form, type FormProps } from './form';

interface TextFormProps<I, T> extends Omit<FormProps<I, T>, 'input' | 'children' | 'layout'> {
  label: string;
  input: (text: string, seen: string) => NoInfer<I>;
  field?: ComponentProps<'textarea'> & { 'data-shortcut'?: string };
}

/** One box of text and its button. Ctrl or ⌘ with Enter sends it. */
export function TextForm<I, T>({ label, input, field, ...form }: TextFormProps<I, T>): ReactNode {
  return (
    <Form
      adds
      quiet
      layout="box"
      input={(data, seen) => input(textOf(data, 'text'), textOf(seen, 'text'))}
      {...form}
    >
      <Textarea name="text" required rows={2} aria-label={label} {...field} />
    </Form>
  );
}

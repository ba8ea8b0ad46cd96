// Reads and writes a form's fields by name. A field's default is what the server has stored.

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** One text, or the values of the boxes that are ticked. */
export type Value = string[];

export const isSame = (a: Value = [], b: Value = []): boolean =>
  a.length === b.length && a.every((each) => b.includes(each));

const isBox = (control: Control): control is HTMLInputElement =>
  control.type === 'checkbox' || control.type === 'radio';

/** Passwords, hidden fields and what is marked `data-secret` never reach a draft. */
const KEPT =
  ':is(input, textarea, select)[name]:not([type=password], [type=hidden], [data-secret])';

function savedText(control: Control): string {
  // React leaves the default of a list, and of a focused number, as it was.
  const { saved } = control.dataset;
  if (control instanceof HTMLSelectElement) return saved ?? control.options[0]?.value ?? '';
  if (control instanceof HTMLTextAreaElement) return control.defaultValue.replace(/\r\n?/g, '\n');
  return (saved ?? control.defaultValue).replace(/[\r\n]/g, '');
}

function labelOf(control: Control): string {
  const label = control.labels?.[0];
  const text = label?.querySelector('span')?.firstChild?.textContent ?? label?.textContent;
  return text ?? control.ariaLabel ?? control.name;
}

/** The controls that share a name. */
export class FormField {
  constructor(private readonly controls: [Control, ...Control[]]) {}

  get value(): Value {
    return this.controls.flatMap((each) => (isBox(each) && !each.checked ? [] : each.value));
  }

  set value(value: Value) {
    if (isSame(value, this.value)) return;
    for (const each of this.controls) {
      if (isBox(each)) each.checked = value.includes(each.value);
      else each.value = value[0] ?? '';
    }
  }

  get saved(): Value {
    return this.controls.flatMap((each) => {
      if (!isBox(each)) return savedText(each);
      return each.defaultChecked ? each.value : [];
    });
  }

  get label(): string {
    const [first, second] = this.controls;
    const legend = second && first.closest('fieldset')?.querySelector('legend');
    return legend?.textContent ?? labelOf(first);
  }

  /** The stored value, as the form words it. */
  get savedWords(): string {
    const [first, second] = this.controls;
    const { saved } = this;
    if (first instanceof HTMLSelectElement) {
      return [...first.options].find(({ value }) => value === saved[0])?.text ?? '';
    }
    if (!isBox(first)) return saved[0] || 'Empty';
    if (!second) return saved.length > 0 ? 'On' : 'Off';
    const ticked = this.controls.filter(({ value }) => saved.includes(value));
    return ticked.map(labelOf).join(', ') || 'None';
  }
}

export function fieldsOf(form: HTMLFormElement | null): [string, FormField][] {
  const named = new Map<string, [Control, ...Control[]]>();
  for (const control of form?.querySelectorAll<Control>(KEPT) ?? []) {
    named.set(control.name, [...(named.get(control.name) ?? []), control] as [Control]);
  }
  return [...named].map(([name, controls]) => [name, new FormField(controls)]);
}

export function textOf(data: FormData, name: string): string {
  return String(data.get(name) ?? '');
}

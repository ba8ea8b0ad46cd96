'use client';

// A filter keeps no state of its own: it reads the address and writes to it. So Back, a link, a
// reload and a live update can never leave a control at odds with its list.
import { usePathname, useRouter, useSearchParams } from 'next/navigation';
import { createContext, use, useOptimistic, useTransition, type ReactNode } from 'react';
import { withFilters, type Query } from '@/components/shell/page-props';

interface Address {
  /** The address's query, or the one that is on its way. */
  query: Query;
  pending: boolean;
  /** Sets these keys, keeps the others, and starts at the list's first page. */
  change: (changes: Query) => void;
}

const AddressContext = createContext<Address | undefined>(undefined);

/** The controls within it see each other's changes before the server has answered. */
export function AddressState({ children }: { children: ReactNode }): ReactNode {
  const router = useRouter();
  const path = usePathname();
  const params = useSearchParams();
  const given = [...params.keys()].map((key) => [key, params.get(key) || undefined]);
  const [query, show] = useOptimistic<Query>(Object.fromEntries(given));
  const [pending, startTransition] = useTransition();
  const change = (changes: Query): void =>
    startTransition(() => {
      show({ ...query, ...changes });
      router.push(withFilters(path, query, changes), { scroll: false });
    });
  return <AddressContext value={{ query, pending, change }}>{children}</AddressContext>;
}

export function useAddress(): Address {
  const address = use(AddressContext);
  if (!address) throw new Error('A filter needs a FilterBar or an AddressState around it.');
  return address;
}

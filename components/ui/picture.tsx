'use client';

import clsx from 'clsx';
import { Contrast } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from './button';

interface PictureProps {
  src: string;
  alt: string;
  className?: string;
}

/** Most pictures with a clear background are drawn for a light page, whatever the theme here. */
export function Picture({ src, alt, className }: PictureProps): ReactNode {
  const [isOnDark, setOnDark] = useState(false);
  return (
    <div className="flex max-w-full flex-col items-center gap-1.5">
      <img
        src={src}
        alt={alt}
        className={clsx(
          'chequered max-w-full rounded border',
          isOnDark ? 'scheme-dark' : 'scheme-light',
          className,
        )}
      />
      <Button variant="ghost" size="sm" onClick={() => setOnDark(!isOnDark)}>
        <Contrast /> Show on {isOnDark ? 'light' : 'dark'}
      </Button>
    </div>
  );
}

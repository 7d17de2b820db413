import { Search } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"input"> {
  label: string;
  onType(typed: string): void;
}

/** Narrows the list below it. `className` and `children` go to its frame. */
export function SearchField({ label, onType, className, children, ...rest }: Props) {
  return (
    <label className={className}>
      <Search />
      <input aria-label={label} placeholder={label} onChange={({ target }) => onType(target.value)} {...rest} />
      {children}
    </label>
  );
}

import { useState } from "preact/hooks";

/** State that outlives its page, a reload and Back, until the tab is closed. Null forgets it. */
export function useKept<Value>(key: string): [Value | null, (value: Value | null) => void] {
  const [, setWrites] = useState(0);
  const keep = (value: Value | null): void => {
    if (value === null) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify(value));
    setWrites((count) => count + 1);
  };
  return [JSON.parse(sessionStorage.getItem(key) ?? "null"), keep];
}

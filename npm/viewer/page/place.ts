// Where the reader is. It lives in the address, so every place has a link, and Back works.
import { useEffect, useState } from 'preact/hooks';

export interface Place {
  tab?: string;
  /** A check, a file, a node or an audit of that tab, from 1. */
  item?: number;
  /** The tab of a trace within a proof. */
  part?: string;
  call?: number;
  line?: number;
}

/** The place of a trace's tab, and of a call in it. */
export type TracePlaceMaker = (tab: string, call?: number) => Place;

export function link(place: Place) {
  const given = Object.entries(place).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/** Moves without adding to the history. */
export const moveTo = (place: Place) => location.replace(link(place));

function current(): Place {
  const query = new URLSearchParams(location.hash.slice(1));
  const number = (key: string) => (/^[1-9]\d{0,8}$/.test(query.get(key) ?? '') ? Number(query.get(key)) : undefined);
  return {
    tab: query.get('tab') ?? undefined,
    part: query.get('part') ?? undefined,
    item: number('item'),
    call: number('call'),
    line: number('line'),
  };
}

export function usePlace() {
  const [place, setPlace] = useState(current);
  useEffect(() => {
    const follow = () => setPlace(current());
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return place;
}

// The page's side of the worker.
import { type Remote, proxy, wrap } from 'comlink';
import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { inflate } from '../inflate';
import type { Api } from '../worker/main';

export type Engine = Remote<Api>;

/** A proxy answers to every name, `then` too, so it travels in a box. */
export const EngineContext = createContext<{ engine: Engine } | undefined>(undefined);

export async function startEngine(onProgress: (fraction: number) => void) {
  const part = (id: string) => document.getElementById(id)?.textContent ?? '';
  const script = new Blob([await inflate(part('worker'))], { type: 'text/javascript' });
  const worker = new Worker(URL.createObjectURL(script));
  const engine = wrap<Api>(worker);
  const crash = new Promise<never>((_, reject) => worker.addEventListener('error', () => reject(new Error('its worker did not start'))));
  await Promise.race([engine.start(part('core'), proxy(onProgress)), crash]);
  return { engine };
}

export interface Answer<T> { value?: T; error?: string; isFresh: boolean }

/** Asks the worker whenever `inputs` change. The last answer stays until the next has come. */
export function useAnswer<T>(ask: (engine: Engine) => Promise<T> | undefined, inputs: unknown[]): Answer<T> {
  const box = useContext(EngineContext);
  const [last, setLast] = useState<{ value?: T; error?: string; inputs?: unknown[] }>({});
  useEffect(() => {
    let isWanted = true;
    Promise.resolve(box && ask(box.engine)).then(
      (value) => isWanted && setLast({ value, inputs }),
      (error) => isWanted && setLast({ error: messageOf(error), inputs }),
    );
    return () => { isWanted = false; };
  }, inputs);
  return { ...last, isFresh: inputs.every((input, index) => input === last.inputs?.[index]) };
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

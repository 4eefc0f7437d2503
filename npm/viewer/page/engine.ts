// The page's side of the worker.
import { type Remote, proxy, wrap } from 'comlink';
import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { inflate } from '../inflate';
import type { Api } from '../worker/main';

/** The worker's functions, as the page calls them. */
export type Engine = Remote<Api>;

/** The engine is wrapped in an object, because a proxy answers to every name, and would be taken for a promise. */
export const EngineContext = createContext<{ engine: Engine } | undefined>(undefined);

/** Starts the worker from the script and the module that the page holds. */
export async function startEngine(onProgress: (fraction: number) => void) {
  const part = (id: string) => document.getElementById(id)?.textContent ?? '';
  const script = new Blob([await inflate(part('worker'))], { type: 'text/javascript' });
  const worker = new Worker(URL.createObjectURL(script));
  const engine = wrap<Api>(worker);
  const crash = new Promise<never>((_, reject) =>
    worker.addEventListener('error', () => reject(new Error('its worker did not start'))),
  );
  await Promise.race([engine.start(part('core'), proxy(onProgress)), crash]);
  return { engine };
}

/** What the worker last answered. It is fresh if that was for the current inputs. */
export interface QueryResult<T> {
  value?: T;
  error?: string;
  isFresh: boolean;
}

/** Asks the worker whenever `inputs` change. The last answer stays until the next has come. */
export function useWorkerQuery<T>(ask: (engine: Engine) => Promise<T> | undefined, inputs: unknown[]): QueryResult<T> {
  const box = useContext(EngineContext);
  const [last, setLast] = useState<{ value?: T; error?: string; inputs?: unknown[] }>({});
  useEffect(() => {
    let isWanted = true;
    Promise.resolve(box && ask(box.engine)).then(
      (value) => isWanted && setLast({ value, inputs }),
      (error) => isWanted && setLast({ error: errorMessage(error), inputs }),
    );
    return () => {
      isWanted = false;
    };
  }, inputs);
  return { ...last, isFresh: inputs.every((input, index) => input === last.inputs?.[index]) };
}

export const errorMessage = (error: unknown) => (error instanceof Error ? error.message : String(error));

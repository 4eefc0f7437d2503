// What is open, and the ways to open something else.
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { View } from '../generated/models';
import { type Engine, errorMessage, startEngine } from './engine';
import { type InputFiles, sendEmbedded } from './input-files';

export interface OpenedFiles {
  is: 'open';
  view: View;
  name: string;
  box: { engine: Engine };
}

type State = { is: 'empty' | 'working' } | { is: 'refused'; message: string } | OpenedFiles;

export function useSession() {
  const [state, setState] = useState<State>({ is: 'working' });
  const [progress, setProgress] = useState(0);
  const [signersError, setSignersError] = useState<string>();

  const actions = useMemo(() => {
    const started = startEngine(setProgress);
    let queue = Promise.resolve();
    let names: string[] = [];

    /** Checks the files once `prepare` has changed them or the signers. One thing happens at a time. */
    function enqueue(prepare: (engine: Engine) => Promise<void>) {
      queue = queue
        .then(async () => {
          setState({ is: 'working' });
          setProgress(0);
          setSignersError(undefined);
          const box = await started;
          await prepare(box.engine);
          const [name] = names;
          if (name === undefined) {
            setState({ is: 'empty' });
          } else {
            setState({ is: 'open', view: await box.engine.check(), name, box });
          }
        })
        .catch((error) => setState({ is: 'refused', message: errorMessage(error) }));
    }

    return {
      openEmbedded: () =>
        enqueue(async (engine) => {
          names = await sendEmbedded(engine, setProgress);
        }),

      open: (files: InputFiles | Promise<InputFiles>) =>
        enqueue(async (engine) => {
          const given = await files;
          if (given.size === 0 || (await takeAsSigners(engine, given))) return;
          if (names.length > 0) location.replace('#');
          names = [...given.keys()];
          await engine.replaceFiles(given);
        }),

      trust: (files: InputFiles) =>
        enqueue(async (engine) => {
          for (const [name, file] of files)
            await engine.trust(file).catch((error) => setSignersError(`${name}: ${errorMessage(error)}`));
        }),
    };
  }, []);

  useEffect(actions.openEmbedded, []);
  return { state, progress, signersError, ...actions };
}

/** Whether it is a signers file, which is now trusted. One counts only if it comes alone: with a proof, it could be the sender's. */
async function takeAsSigners(engine: Engine, given: InputFiles) {
  const [first] = given;
  if (!first || given.size > 1 || first[0].includes('/')) return false;
  return engine.trust(first[1]).then(
    () => true,
    () => false,
  );
}

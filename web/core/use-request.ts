import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ApiError } from "./api.ts";
import { currentRoute } from "./router.ts";

export interface Request<T> {
  /** The last answer. It stays while the next one loads, and if that fails, so that nothing blinks. */
  readonly data?: T;
  readonly error?: Error;
  readonly isLoading: boolean;
  reload(): void;
}

interface Outcome<T> {
  readonly key?: string;
  readonly data?: T;
  readonly error?: Error;
}

/** Loads whenever `key` changes, and aborts the load before. The key names the request in the whole application. */
export function useRequest<T>(key: string | undefined, load: (signal: AbortSignal) => Promise<T>): Request<T> {
  const [settled, settle] = useState<Outcome<T>>({});
  const [attempt, setAttempt] = useState(0);
  const { shown } = currentRoute();
  const remembered = key !== undefined && settled.key !== key ? (shown.get(key) as T | undefined) : undefined;
  const outcome: Outcome<T> = remembered === undefined ? settled : { key, data: remembered };
  if (key !== undefined && outcome.key === key && !outcome.error) shown.set(key, outcome.data);
  const reload = () => setAttempt((count) => count + 1);

  useLayoutEffect(() => {
    if (key === undefined) return settle({});
    if (remembered !== undefined) return settle(outcome);
    const controller = new AbortController();
    let retry: number | undefined;
    load(controller.signal).then(
      (data) => controller.signal.aborted || settle({ key, data }),
      (error: Error) => {
        if (controller.signal.aborted) return;
        settle(({ data }) => ({ key, data, error }));
        if (error instanceof ApiError && error.retrySeconds)
          retry = window.setTimeout(reload, 1000 * error.retrySeconds);
      },
    );
    return () => {
      controller.abort();
      clearTimeout(retry);
    };
  }, [key, attempt]);

  return { data: outcome.data, error: outcome.error, isLoading: outcome.key !== key, reload };
}

/** Runs what buttons ask for, one action after another, so that no click is lost. A failure shows until a new round of clicks. */
export function useAction(): { run(action: () => Promise<unknown>): void; isBusy: boolean; error?: Error } {
  const [state, setState] = useState<{ waiting: number; error?: Error }>({ waiting: 0 });
  const last = useRef<Promise<unknown>>(Promise.resolve());
  const finish = (failure?: Error) =>
    setState(({ waiting, error }) => ({ waiting: waiting - 1, error: failure ?? error }));
  const run = (action: () => Promise<unknown>): void => {
    setState(({ waiting, error }) => ({ waiting: waiting + 1, error: waiting > 0 ? error : undefined }));
    last.current = last.current.then(action).then(() => finish(), finish);
  };
  return { run, isBusy: state.waiting > 0, error: state.error };
}

// The hooks through which labels and tracked calls follow async work.
import { type AsyncHook, createHook, executionAsyncResource, type HookCallbacks } from 'node:async_hooks';
import { isPromise } from 'node:util/types';
import { promiseHooks } from 'node:v8';

export interface AsyncListener {
  onPromise(promise: object): void;
  /** A timer, a request or a handle. One that is used again, such as a refreshed timer, comes here again. */
  onResource(type: string, resource: object): void;
  beforeCallback(resource: object, isPromiseJob: boolean): void;
  /** Also for a callback that began before the listener did. */
  afterCallback(): void;
}

let listeners: readonly AsyncListener[] = [];
let stopHooks: (() => void) | undefined;
/** Whether a hook is running. A listener may be removed then, as by the last capture of `until`. */
let isInHook = false;

// Node ends the process if a hook throws, as any function does at the stack's limit. So each hook catches all.

function onPromise(promise: object): void {
  try {
    for (let index = 0; index < listeners.length; index++) listeners[index].onPromise(promise);
  } catch {
    // The promise is not followed.
  }
}

function onResource(_id: number, type: string, _trigger: number, resource: object): void {
  try {
    if (type !== 'PROMISE') for (const listener of listeners) listener.onResource(type, resource);
  } catch {
    // The resource is not followed.
  }
}

/** With no resource, a callback has ended. */
function onCallback(resource: object | undefined, isPromiseJob: boolean): void {
  const wasInHook = isInHook;
  isInHook = true;
  for (let index = 0, all = listeners; index < all.length; index++) {
    try {
      if (resource === undefined) all[index].afterCallback();
      else all[index].beforeCallback(resource, isPromiseJob);
    } catch {
      // The next callback puts it right.
    }
  }
  isInHook = wasInHook;
}

/** Promise jobs come here too if the program has async hooks of its own. */
function onOtherCallback(isStart: boolean): void {
  try {
    const resource = executionAsyncResource();
    if (!isPromise(resource)) onCallback(isStart ? resource : undefined, false);
  } catch {
    // The next callback puts it right.
  }
}

/**
 * An async hook makes Node write ids on every promise. They show when a promise is printed, and a frozen promise
 * ends the process. Newer Nodes have `trackPromises` to prevent that. Older ones install their promise hooks by
 * `promiseHooks.createHook`, so that is replaced for the moment, unless the program's own async hooks need the ids.
 */
function enableWithoutPromises(callbacks: HookCallbacks): AsyncHook {
  const options = { trackPromises: false } as HookCallbacks;
  const hook = createHook({ ...callbacks, ...options });
  const install = promiseHooks.createHook;
  let needsIds = true;
  try {
    Reflect.set(promiseHooks, 'createHook', (hooks: Parameters<typeof install>[0]) => {
      needsIds = hooks.init !== undefined;
      return install(hooks);
    });
    // An empty hook changes nothing, so Node asks for what the program needs.
    createHook(options).enable().disable();
    Reflect.set(promiseHooks, 'createHook', needsIds ? install : () => () => undefined);
    return hook.enable();
  } finally {
    Reflect.set(promiseHooks, 'createHook', install);
  }
}

function startHooks(): () => void {
  const hook = enableWithoutPromises({
    init: onResource,
    before: () => onOtherCallback(true),
    after: () => onOtherCallback(false),
  });
  const stopPromiseHooks = promiseHooks.createHook({
    init: onPromise,
    before: (promise) => onCallback(promise, true),
    after: () => onCallback(undefined, true),
  }) as () => void;
  return () => {
    hook.disable();
    stopPromiseHooks();
  };
}

function stopIfUnused(): void {
  if (listeners.length > 0) return;
  stopHooks?.();
  stopHooks = undefined;
}

export function addListener(listener: AsyncListener): void {
  stopHooks ??= startHooks();
  listeners = [...listeners, listener];
}

export function removeListener(listener: AsyncListener): void {
  listeners = listeners.filter((other) => other !== listener);
  // Node goes on slowing every promise down if its last hook is disabled inside one.
  if (isInHook) void Promise.resolve().then(stopIfUnused);
  else stopIfUnused();
}

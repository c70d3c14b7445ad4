// The hooks through which labels, spans and tracked calls follow async work.
import { type AsyncHook, createHook, executionAsyncResource, type HookCallbacks } from 'node:async_hooks';
import { isPromise } from 'node:util/types';
import { promiseHooks } from 'node:v8';

/** Types of resource that serve many users, so their callbacks do not belong to the code that happened to make them. */
export const SHARED_RESOURCES: ReadonlySet<string> = new Set([
  ...['TCPSERVERWRAP', 'PIPESERVERWRAP', 'UDPWRAP', 'HTTP2SESSION', 'DNSCHANNEL', 'TTYWRAP'],
  ...['MESSAGEPORT', 'WORKER', 'SIGNALWRAP', 'FSEVENTWRAP', 'STATWATCHER'],
]);

/** Types of connection, which a pool may hand from one user to the next. */
export const SOCKETS: ReadonlySet<string> = new Set(['TCPWRAP', 'PIPEWRAP', 'TLSWRAP']);

/** Ticks and immediates are most of a server's resources. Each is new, runs once, and is of neither kind above. */
export const isOneShot = (type: string) => type === 'TickObject' || type === 'Immediate';

export interface AsyncListener {
  onPromise(promise: object): void;
  /** A timer, a request or a handle was made. It is also called when one is used again, as a refreshed timer is. */
  onResource(type: string, resource: object): void;
  beforeCallback(resource: object, isPromiseJob: boolean): void;
  /** A callback has ended. It is also called for a callback that began before the listener was added. */
  afterCallback(): void;
}

let listeners: readonly AsyncListener[] = [];
let stopHooks: (() => void) | undefined;
/** Whether a hook is running. A listener may be removed inside one, as when `until` makes its last capture. */
let isInHook = false;
/** Whether this Node has `trackPromises`, and so never calls our async hook for a promise. */
let canSkipPromises = false;

// Node ends the process if a hook throws, and any function call throws when the stack is full. So every hook catches.

function onPromise(promise: object): void {
  try {
    for (let index = 0; index < listeners.length; index++) listeners[index].onPromise(promise);
  } catch {
    // The promise is not followed.
  }
}

function onResource(_id: number, type: string, _trigger: number, resource: object): void {
  try {
    if (type === 'PROMISE') return;
    for (let index = 0; index < listeners.length; index++) listeners[index].onResource(type, resource);
  } catch {
    // The resource is not followed.
  }
}

function beforeCallback(resource: object, isPromiseJob: boolean): void {
  const wasInHook = isInHook;
  isInHook = true;
  for (let index = 0, all = listeners; index < all.length; index++) {
    try {
      all[index].beforeCallback(resource, isPromiseJob);
    } catch {
      // The stack is full. The listeners' state is set again when the next callback begins.
    }
  }
  isInHook = wasInHook;
}

function afterCallback(): void {
  const wasInHook = isInHook;
  isInHook = true;
  for (let index = 0, all = listeners; index < all.length; index++) {
    try {
      all[index].afterCallback();
    } catch {
      // As above.
    }
  }
  isInHook = wasInHook;
}

// These two are for callbacks other than promise jobs. On older Nodes those arrive here too if the program has async
// hooks, and are ignored. Telling them apart is a call into C++, which newer Nodes are spared.

function beforeOtherCallback(): void {
  try {
    const resource = executionAsyncResource();
    if (canSkipPromises || !isPromise(resource)) beforeCallback(resource, false);
  } catch {
    // As above.
  }
}

function afterOtherCallback(): void {
  try {
    if (canSkipPromises || !isPromise(executionAsyncResource())) afterCallback();
  } catch {
    // As above.
  }
}

/**
 * Enables an async hook that does not see promises. An ordinary one makes Node write ids on every promise. The ids show
 * when a promise is printed, and writing them to a frozen promise ends the process.
 *
 * Newer Nodes have `trackPromises` to prevent that. Older ones install their promise hooks through
 * `promiseHooks.createHook`, so we replace that while our hook is enabled. We leave it alone if the program's own async
 * hooks need the ids.
 */
function enableWithoutPromises(callbacks: HookCallbacks): AsyncHook {
  const options = { trackPromises: false } as HookCallbacks;
  // A Node that has the option reads it.
  createHook({
    get trackPromises() {
      canSkipPromises = true;
      return false;
    },
  } as HookCallbacks);
  const hook = createHook({ ...callbacks, ...options });
  const install = promiseHooks.createHook;
  let needsIds = true;
  try {
    Reflect.set(promiseHooks, 'createHook', (hooks: Parameters<typeof install>[0]) => {
      needsIds = hooks.init !== undefined;
      return install(hooks);
    });
    // Enabling an empty hook makes Node install just the promise hooks that the program needs, which sets `needsIds`.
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
    before: beforeOtherCallback,
    after: afterOtherCallback,
  });
  const stopPromiseHooks = promiseHooks.createHook({
    init: onPromise,
    before: (promise) => beforeCallback(promise, true),
    after: afterCallback,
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
  // If Node's last hook is disabled from inside a hook, every promise stays slow. So that is put off to a microtask.
  if (isInHook) void Promise.resolve().then(stopIfUnused);
  else stopIfUnused();
}

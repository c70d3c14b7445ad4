// Names a request by its Express route. Express keeps only the text that a mount path matched, such as `/users/42`. So
// we note each mount path's pattern when its router is mounted.
import { afterMethod, aroundCompile } from './pass-through';

interface Route {
  readonly path: unknown;
}

interface Layer {
  readonly route?: Route;
  path?: string;
  match(path: string): boolean | { readonly path: string };
}

/** An app or a router, of Express 4 or 5. */
interface Routable {
  readonly stack?: Layer[];
  readonly _router?: Routable;
  readonly router?: Routable;
  readonly parent?: Routable;
  readonly set?: unknown;
}

interface ExpressRequest {
  readonly route?: Route;
  readonly app?: Routable;
  readonly baseUrl?: string;
  readonly originalUrl?: string;
}

/** One chain of mounted routers from the outermost app to a route. A router that is mounted twice gives two. */
interface RouteMatch {
  readonly mounts: readonly Layer[];
  readonly name: string;
}

const EXPRESS_FILE = /[\\/]express[\\/]lib[\\/]express\.js$/;

const mounted = new WeakMap<Layer, { readonly pattern: string; readonly child: Routable }>();
/** A cache, by outermost app and then by route. It is cleared whenever a router is mounted. */
let knownMatches = new WeakMap<Routable, WeakMap<Route, RouteMatch[]>>();

function layersOf(owner: Routable): readonly Layer[] {
  if (owner.set === undefined) return owner.stack ?? [];
  // Reading `router` throws in Express 4.
  return ('lazyrouter' in owner ? owner._router : owner.router)?.stack ?? [];
}

function patternOf(path: unknown): string {
  return Array.isArray(path) ? `(${path.flat(Infinity).join('|')})` : String(path);
}

function noteMounts(owner: unknown, args: unknown[]): void {
  const children = args.flat(Infinity).filter((arg) => typeof arg === 'function');
  const path = typeof args.flat(Infinity)[0] === 'function' ? '' : args[0];
  const pattern = typeof path === 'string' ? path.replace(/\/$/, '') : patternOf(path);
  knownMatches = new WeakMap();
  try {
    layersOf(owner as Routable)
      .slice(-children.length)
      .forEach((layer, index) => mounted.set(layer, { pattern, child: children[index] as Routable }));
  } catch {
    // `use` was called on something that is not a router. Its routes are named without their mount path.
  }
}

function* matchesOf(
  route: Route,
  owner: Routable,
  mounts: readonly Layer[],
  prefix: string,
): Generator<RouteMatch> {
  for (const layer of layersOf(owner)) {
    if (layer.route === route) {
      const path = patternOf(route.path);
      yield { mounts, name: prefix && path === '/' ? prefix : prefix + path };
    }
    const mount = mounted.get(layer);
    if (mount && !mounts.includes(layer))
      yield* matchesOf(route, mount.child, [...mounts, layer], prefix + mount.pattern);
  }
}

/** Whether the URL passes through each of these mounts in turn. */
function isMountedAlong({ mounts }: RouteMatch, url: string): boolean {
  let rest = url.replace(/\?.*/s, '');
  return mounts.every((layer) => {
    // Older releases of Express store the match in the layer, which other requests share, so a copy is used.
    const copy = Object.create(layer) as Layer;
    const match = copy.match(rest);
    if (!match) return false;
    rest = rest.slice((match === true ? copy : match).path?.length).replace(/^\/?/, '/');
    return true;
  });
}

function routeOf({ app, baseUrl, originalUrl = '' }: ExpressRequest, route: Route): string {
  let root = app;
  for (const seen = new Set(); root?.parent && !seen.has(root); root = root.parent) seen.add(root);
  let matches: RouteMatch[] = [];
  if (root) {
    const byRoute = knownMatches.get(root) ?? new WeakMap<Route, RouteMatch[]>();
    matches = byRoute.get(route) ?? [...matchesOf(route, root, [], '')];
    knownMatches.set(root, byRoute.set(route, matches));
  }
  const match = matches.length === 1 ? matches[0] : matches.find((one) => isMountedAlong(one, originalUrl));
  return match?.name ?? (baseUrl ? '/…' : '') + patternOf(route.path);
}

/** Undefined if no route of Express took the request. */
export function expressRouteOf(request: object): string | undefined {
  const { route } = request as ExpressRequest;
  try {
    return route?.path === undefined || !('originalUrl' in request)
      ? undefined
      : routeOf(request as ExpressRequest, route);
  } catch {
    // The request is another framework's, and only looks like one of Express.
    return undefined;
  }
}

export function watchExpress(): void {
  const watch = (path: string, exports: unknown) => {
    if (!EXPRESS_FILE.test(path) || !exports) return;
    const { application, Router } = exports as { application?: object; Router?: { prototype?: object } };
    for (const owner of [application, Router, Router?.prototype]) {
      if (owner && Object.hasOwn(owner, 'use')) afterMethod(owner, 'use', noteMounts);
    }
  };
  for (const [path, loaded] of Object.entries(require.cache)) watch(path, loaded?.exports);
  aroundCompile({ after: watch });
}

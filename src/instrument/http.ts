// Makes a tracked call of every request, from its arrival to the end of its response.
import { subscribe } from 'node:diagnostics_channel';
import type { EventEmitter } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Server, type Socket } from 'node:net';
import type { AnyFunction } from '../base/any-function';
import { builtinModule } from '../base/builtin-module';
import { Stamp } from '../labels/stamp';
import { MOST_NAMES } from '../tracking/names';
import { beginCall, type OpenCall } from '../tracking/track';
import { TargetStatus } from '../wire/side-stream';
import { expressRouteOf, watchExpress } from './express';
import { beforeEveryClose, emitInside, requestHook } from './pass-through';
import type { ReportStatus } from './status';
import { HTTP_TARGET } from './target';

interface FastifyRequest {
  readonly raw: IncomingMessage;
  readonly routeOptions?: { readonly url?: string };
}

interface Fastify {
  addHook(name: 'onRequest', hook: (request: FastifyRequest, reply: unknown, done: () => void) => void): void;
}

/**
 * Any other HTTP/2 method is named OTHER. An HTTP/2 client may make methods up, while HTTP/1 allows only a few dozen.
 */
const USUAL_METHOD = /^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE|CONNECT|QUERY)$/;
const REQUEST_EVENTS = new Set<unknown>(['request', 'checkContinue', 'checkExpectation']);

/** A cache of call names, by method and then route. Looking up the very same string is quicker than an equal one. */
const names = new Map<string, Map<string, string>>();

function nameOf(method: string, route = '(no route)'): string {
  let byRoute = names.get(method);
  if (!byRoute) names.set(method, (byRoute = new Map<string, string>()));
  let name = byRoute.get(route);
  if (name !== undefined) return name;
  name = `${method} ${route}`;
  // The cache is bounded, since a program may make routes for as long as it runs.
  if (byRoute.size < MOST_NAMES) byRoute.set(route, name);
  return name;
}

/** The pattern of the Fastify route that took a request. */
class FastifyRoute extends Stamp {
  #url: string | undefined;

  static note({ raw, routeOptions }: FastifyRequest): void {
    (#url in raw ? raw : new FastifyRoute(raw)).#url = routeOptions?.url;
  }

  static of(request: object): string | undefined {
    return #url in request ? request.#url : undefined;
  }
}

/** The function that ends a response's call. */
class ResponseEnd extends Stamp {
  #end: (() => void) | undefined;

  static set(response: object, end: () => void): void {
    (#end in response ? response : new ResponseEnd(response)).#end = end;
  }

  static run(response: object): void {
    if (#end in response) response.#end?.();
  }
}

/** The `emit` that HTTP/1 responses inherit. Defining one on each response would cost far more than a stamp does. */
let responseEmit: AnyFunction | undefined;

/**
 * Calls `act` on 'close'. It adds no listener: the program could count or remove one, and Node warns of an eleventh.
 */
function beforeClose(emitter: EventEmitter, act: () => void): void {
  emitInside(emitter, (args) => {
    if (args[0] === 'close') act();
    return undefined;
  });
}

/**
 * Begins a request's call, which ends when the response closes. `waitingOn` is the socket of a pipelined response that
 * is still queued. Such a response never closes if its socket closes first, so the call then ends with the request.
 */
function begin(
  request: IncomingMessage,
  response: EventEmitter,
  method: string,
  waitingOn?: Socket,
): OpenCall | undefined {
  const call = beginCall(HTTP_TARGET);
  if (!call) return undefined;
  const end = () => call.end(nameOf(method, FastifyRoute.of(request) ?? expressRouteOf(request)));
  if (response.emit === responseEmit) ResponseEnd.set(response, end);
  else beforeClose(response, end);
  if (waitingOn) beforeClose(request, () => waitingOn.destroyed && end());
  return call;
}

export function trackRequests(report: ReportStatus): void {
  let hasSeenOne = false;
  const noteRequest = () => {
    hasSeenOne = true;
    report([{ target: HTTP_TARGET, status: TargetStatus.tracked, reason: '' }]);
  };

  subscribe('http.server.request.start', (message) => {
    const { request, response, socket } = message as {
      request: IncomingMessage;
      response: ServerResponse;
      socket: Socket;
    };
    if (!hasSeenOne) noteRequest();
    responseEmit ??= beforeEveryClose(builtinModule('node:http').ServerResponse.prototype, (closed) =>
      ResponseEnd.run(closed),
    );
    const isQueued = Boolean((socket as { _httpMessage?: unknown })._httpMessage);
    begin(request, response, request.method!, isQueued ? socket : undefined)?.enter();
  });

  // HTTP/2 has no channel for requests and does not export its server classes, so we wrap the `emit` that they inherit.
  const begun = new WeakSet<IncomingMessage>();
  emitInside(Server.prototype, (args) => {
    const request = REQUEST_EVENTS.has(args[0]) ? (args[1] as IncomingMessage | undefined) : undefined;
    if (request?.httpVersionMajor !== 2 || begun.has(request)) return undefined;
    begun.add(request);
    if (!hasSeenOne) noteRequest();
    const method = USUAL_METHOD.test(request.method!) ? request.method! : 'OTHER';
    const call = begin(request, args[2] as EventEmitter, method);
    if (call) emitInside(request, () => call);
    return call;
  });

  subscribe('fastify.initialization', (message) => {
    (message as { fastify: Fastify }).fastify.addHook(
      'onRequest',
      requestHook((request) => FastifyRoute.note(request)),
    );
  });
  watchExpress();
}

// A folder as a queue: which runs' parts this process sends, and in what order.
import { rmSync, statSync } from 'node:fs';
import { reasonOf } from '../formats/read/files';
import type { PushSettings } from '../modes/pushing/settings';
import { Backlog } from './backlog';
import { forgetOldRuns, Ledger, OLDEST_MILLIS } from './ledger';
import { keyOf, type Part, PartList } from './parts';
import { type Failure, post } from './post';
import { isAlive } from './processes';
import { serviceOf } from './service-name';
import { addTo, type Totals } from './totals';

/** An idle thread writes only when it rotates, so a file is taken as cut off after its period and this long. */
const SILENCE_MILLIS = 30_000;
const FORGET_EVERY_MILLIS = 600_000;

interface QueueOptions {
  readonly folder: string;
  readonly settings: Omit<PushSettings, 'waitMillis'>;
  /** Only these files of the folder. */
  readonly names?: readonly string[];
  /** Nothing is concluded from the parts that the folder lacks. */
  readonly isSinglePass?: boolean;
  /**
   * The run that started this process. Of other runs, only what their own uploaders left for the same
   * destination is then sent: a run that shares the folder may not want its files to leave the machine.
   */
  readonly own?: { readonly run: string; readonly isTemporary: boolean };
}

interface Item {
  readonly part: Part;
  readonly backlog: Backlog;
}

const isSilent = (part: Part) => Date.now() - part.changedAt > (part.stream?.rotate ?? 0) + SILENCE_MILLIS;

/** The server will probably refuse it, but only the server knows its limit. */
const isOld = ({ stream }: Part) => stream !== undefined && Date.now() - stream.startedAt > OLDEST_MILLIS;

export class Queue {
  /** What this process has done. */
  readonly totals: Totals = {};
  /** The cause of the last loss that had one. */
  lastCause: string | undefined;
  /** Why what was sent cannot be written down, if it cannot. */
  unsavedCause: string | undefined;
  /** Why the folder cannot be listed, if it cannot. */
  unlistedCause: string | undefined;
  /** All that the last scan found. */
  parts: readonly Part[] = [];
  /** The parts that this process should send, but whose run another process has locked. */
  heldByOthers = 0;
  /** Those of them that are finished, which their holder should have sent. */
  overdue = 0;
  isClosed = false;
  readonly #list: PartList;
  readonly #backlogs = new Map<string, Backlog>();
  /** By part. One that keeps failing goes last, so that it holds up no other. */
  #failures = new Map<string, number>();
  #items: Item[] = [];
  #inFlight: Item | undefined;
  #forgotAt = -Infinity;

  constructor(private readonly options: QueueOptions) {
    this.#list = new PartList(options.folder, options.names ?? (options.own ? 'rotated' : 'all'));
  }

  get length(): number {
    return this.#items.length;
  }

  get folder(): string {
    return this.options.folder;
  }

  /** After `close`: whether `profiler push` may find something to send. */
  keepsUnsentFiles(): boolean {
    return Boolean(this.totals.left ?? this.totals.unreadable ?? this.unlistedCause ?? this.overdue);
  }

  /** Whether a process of the own run is still writing a file. */
  hasLiveWriter(): boolean {
    return this.parts.some(
      (part) => this.#isOwn(part) && !part.isEnded && !isSilent(part) && !this.#isOrphan(part),
    );
  }

  /** Finds what waits. With `isLast`, files without an end are taken as they stand. */
  scan(isLast: boolean): void {
    const { own, folder } = this.options;
    try {
      this.parts = this.#list.list();
      this.unlistedCause = undefined;
    } catch (error) {
      this.unlistedCause = reasonOf(error);
    }
    const runs = new Map<string, Part[]>(own && [[own.run, []]]);
    for (const [run, { ledger }] of this.#backlogs) {
      if (ledger.isHeld) runs.set(run, []);
    }
    for (const part of this.parts) if (!runs.get(part.run)?.push(part)) runs.set(part.run, [part]);
    for (const run of this.#backlogs.keys()) if (!runs.has(run)) this.#backlogs.delete(run);
    this.heldByOthers = this.overdue = 0;
    this.#items = [...runs].flatMap(([run, parts]) => this.#scanRun(run, parts, isLast));
    const failures = this.#items.map(({ part }) => [keyOf(part), this.#failuresOf(part)] as const);
    this.#failures = new Map(failures);
    this.#sort();
    this.#deleteSettledFiles();
    if (performance.now() - this.#forgotAt < FORGET_EVERY_MILLIS) return;
    this.#forgotAt = performance.now();
    forgetOldRuns(folder, runs.keys());
  }

  /** Renews the locks, for when no scan does. */
  keepLocks(): void {
    for (const { ledger } of this.#backlogs.values()) if (ledger.isHeld) ledger.hold();
  }

  /** Sends the first part that waits. `onAnswer` is told of each request that needs no repeating. */
  async sendNext(
    signal: AbortSignal,
    hooks: { onRequest(): void; onAnswer(): void },
  ): Promise<Failure | undefined> {
    const item = (this.#inFlight = this.#items[0]);
    const { part, backlog } = item;
    const failure = !backlog.ledger.hold()
      ? undefined
      : await backlog.send(part, async (request) => {
          hooks.onRequest();
          const answer = await post(this.options.settings.destination(), request, signal);
          if (answer.outcome === 'accepted' || answer.outcome === 'refused') hooks.onAnswer();
          return answer;
        });
    this.#inFlight = undefined;
    if (!failure) {
      this.#dropFinished(item);
      return undefined;
    }
    this.#failures.set(keyOf(part), this.#failuresOf(part) + 1);
    this.#sort();
    return failure;
  }

  /** For while the server is away: counts the samples of one part. False if all are counted. */
  inspectNext(): boolean {
    const item = this.#items.find(({ part, backlog }) => backlog.samplesWaitingIn(part) === undefined);
    if (item && !(item.backlog.ledger.hold() && item.backlog.inspect(item.part))) this.#drop(item.part);
    return item !== undefined;
  }

  /** Writes down what is left, and lets others take over. */
  close(): void {
    this.isClosed = true;
    this.#deleteSettledFiles();
    for (const { part, backlog } of this.#items) {
      const samples = backlog.samplesWaitingIn(part);
      const amount = { files: 1, samples, uncounted: Number(samples === undefined) };
      if (samples !== 0)
        for (const totals of [this.totals, backlog.ledger.state.totals]) addTo(totals, 'left', amount);
    }
    for (const { ledger } of this.#backlogs.values()) {
      ledger.save();
      ledger.release();
    }
  }

  #scanRun(run: string, parts: Part[], isLast: boolean): Item[] {
    const { own, isSinglePass, settings } = this.options;
    const backlog = this.#backlogOf(run);
    const { ledger } = backlog;
    const isOwn = run === own?.run;
    const isDue = (part: Part) =>
      part.isEnded || isSilent(part) || (isLast && (isOwn || !own)) || (isOwn && this.#isOrphan(part));
    const due = () => parts.filter((part) => backlog.awaits(part) && isDue(part));
    if (own && !isOwn && !ledger.state.sender) {
      // A run writes its ledger as it starts, so one whose files are all old never will.
      if (!parts.every(isSilent)) ledger.reload();
      // All files in a temporary folder are meant for its destination, also if their run's uploader never started.
      const isAbandoned = own.isTemporary && parts.every(isSilent);
      if (!ledger.state.sender && !isAbandoned) return [];
    }
    const inFlight = this.#inFlight?.backlog === backlog ? [this.#inFlight.part] : [];
    // The ledger must not be read anew under a request.
    if (inFlight.length > 0 && !ledger.isHeld) return [];
    if (!ledger.isHeld && !isOwn && due().length === 0) return [];
    if (!ledger.hold()) {
      const held = isOwn || !own ? due() : [];
      this.heldByOthers += held.length;
      this.overdue += held.filter((part) => part.isEnded || isSilent(part)).length;
      return [];
    }
    if (ledger.state.totals.left || (isOwn && !ledger.state.sender)) {
      // What was left is in hand again.
      delete ledger.state.totals.left;
      if (isOwn) ledger.state.sender = { service: settings.service, labels: settings.labels };
      ledger.save();
    }
    this.#nameSender(backlog, parts);
    if (!isSinglePass) backlog.noteRemoved([...parts, ...inFlight]);
    // A folder may hold the same stream twice.
    const items = new Map(
      due()
        .sort((a, b) => a.size - b.size)
        .map((part) => [keyOf(part), { part, backlog }]),
    );
    if (!isOwn && items.size === 0 && inFlight.length === 0) ledger.release();
    return [...items.values()];
  }

  /** The default service is that of the first sampled process, since the root may be npm or `profiler run`. */
  #nameSender(backlog: Backlog, parts: readonly Part[]): void {
    const { state } = backlog.ledger;
    const { service = backlog.sender.service, labels } = state.sender ?? this.options.settings;
    const streams = service ? [] : parts.flatMap((part) => part.stream ?? []);
    const first = streams.sort((a, b) => a.startedAt - b.startedAt).at(0);
    backlog.sender = { service: first ? serviceOf(first) : service, labels };
    if (state.sender && first) state.sender = backlog.sender;
  }

  #backlogOf(run: string): Backlog {
    let backlog = this.#backlogs.get(run);
    if (backlog) return backlog;
    const { folder, settings, own } = this.options;
    const ledger = new Ledger(
      folder,
      settings.destination(),
      run,
      (error) => (this.unsavedCause = reasonOf(error)),
    );
    backlog = new Backlog(ledger, {
      retriesUnreadable: !own,
      onFate: (fate, amount, cause) => {
        addTo(this.totals, fate, amount);
        this.lastCause = cause ?? this.lastCause;
      },
    });
    this.#backlogs.set(run, backlog);
    return backlog;
  }

  /** The only place where pushing deletes a profile. */
  #deleteSettledFiles(): void {
    if (!this.options.own?.isTemporary) return;
    for (const part of this.parts) {
      if (this.#backlogs.get(part.run)?.ledger.awaits(part) !== false) continue;
      const mayGrow = !part.isEnded && !(this.#isOrphan(part) && (this.#isOwn(part) || isSilent(part)));
      try {
        // Its writer may have added to it after the scan, and then died.
        if (!mayGrow && statSync(part.path).size === part.size) rmSync(part.path);
      } catch {
        // It is gone already, or the disk cap will remove it.
      }
    }
  }

  #isOwn(part: Part): boolean {
    return part.run === this.options.own?.run;
  }

  /** Sure only for the own run: another's pids may be those of another container. */
  #isOrphan({ stream }: Part): boolean {
    return stream === undefined || !isAlive(stream.pid);
  }

  #failuresOf(part: Part): number {
    return this.#failures.get(keyOf(part)) ?? 0;
  }

  #drop(part: Part): void {
    this.#items = this.#items.filter((item) => keyOf(item.part) !== keyOf(part));
  }

  /** A part stays if its file has grown past what was just sent. */
  #dropFinished({ part, backlog }: Item): void {
    const latest = this.#items.find((item) => keyOf(item.part) === keyOf(part))?.part ?? part;
    if (!backlog.ledger.isHeld || !backlog.awaits(latest)) this.#drop(part);
  }

  #sort(): void {
    const startOf = (part: Part) => part.stream?.startedAt ?? 0;
    this.#items.sort(
      ({ part: a }, { part: b }) =>
        Number(isOld(a)) - Number(isOld(b)) ||
        this.#failuresOf(a) - this.#failuresOf(b) ||
        Number(this.#isOwn(b)) - Number(this.#isOwn(a)) ||
        startOf(a) - startOf(b),
    );
  }
}

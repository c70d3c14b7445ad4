// Treats a folder as a queue. It decides which runs' parts this process sends, and in what order.
import { rmSync, statSync } from 'node:fs';
import { reasonOf } from '../formats/file-errors';
import { sharedClockMillis } from '../modes/pushing/protocol';
import type { PushSettings } from '../modes/pushing/settings';
import type { Backend, Failure } from './backend';
import { Backlog } from './backlog';
import { forgetOldRuns, Ledger } from './ledger';
import { keyOf, type Part, PartList } from './parts';
import { post } from './post';
import { isAlive } from './processes';
import { serviceOf } from './service-name';
import { addToTotals, type Totals } from './totals';

/**
 * A file without an end is taken as cut off once it has not changed for its rotation period plus this long. The
 * period is needed because an idle thread writes only when it rotates.
 */
const STALE_AFTER_MILLIS = 30_000;
const FORGET_EVERY_MILLIS = 600_000;

interface QueueOptions {
  readonly backend: Backend;
  readonly folder: string;
  readonly settings: Omit<PushSettings, 'waitMillis'>;
  /** Only these files of the folder. */
  readonly names?: readonly string[];
  /** The folder is not watched over time, so a part that it lacks is not counted as removed. */
  readonly isSinglePass?: boolean;
  /**
   * Set in an uploader: the run that started it. The parts of another run are then sent only if that run's uploader
   * left them for the same destination. A run that merely shares the folder may not want its files to leave the
   * machine.
   */
  readonly own?: { readonly run: string; readonly isTemporary: boolean };
}

interface QueuedPart {
  readonly part: Part;
  readonly backlog: Backlog;
}

const isStale = (part: Part) => Date.now() - part.changedAt > (part.stream?.rotate ?? 0) + STALE_AFTER_MILLIS;

export class Queue {
  /** The files and samples that this process has sent or lost. */
  readonly totals: Totals = {};
  /** The cause of the last loss that had one. */
  lastCause: string | undefined;
  /** Why the ledger cannot be saved, if it cannot. */
  unsavedCause: string | undefined;
  /** Why the folder cannot be listed, if it cannot. */
  unlistedCause: string | undefined;
  /** All the parts that the last scan found, sent or not. */
  parts: readonly Part[] = [];
  /** How many parts this process would send if another process did not hold their run's lock. */
  heldByOthers = 0;
  /** How many of `heldByOthers` are finished, so that the lock's holder should have sent them already. */
  overdue = 0;
  isClosed = false;
  readonly #list: PartList;
  readonly #backlogs = new Map<string, Backlog>();
  /** How often each part has failed. A part that keeps failing goes last, so that it does not hold up the others. */
  #failures = new Map<string, number>();
  #items: QueuedPart[] = [];
  #inFlight: QueuedPart | undefined;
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

  /** Whether a process of the uploader's own run is still writing a file. */
  hasLiveWriter(): boolean {
    return this.parts.some(
      (part) => this.#isOwn(part) && !part.isEnded && !isStale(part) && !this.#hasDeadWriter(part),
    );
  }

  /**
   * Lists the folder and queues the parts that are due. With `isLast`, files without an end are queued as they stand.
   */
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
    if (sharedClockMillis() - this.#forgotAt < FORGET_EVERY_MILLIS) return;
    this.#forgotAt = sharedClockMillis();
    forgetOldRuns(folder, runs.keys(), this.options.backend.oldestMillis);
  }

  /** Renews the locks. A scan does that too, so this is needed only after the last scan. */
  keepLocks(): void {
    for (const { ledger } of this.#backlogs.values()) if (ledger.isHeld) ledger.hold();
  }

  /** Sends the first part in the queue. `onAnswer` is called for each request that the server accepts or refuses. */
  async sendNext(
    signal: AbortSignal,
    hooks: { onRequest(): void; onAnswer(): void },
  ): Promise<Failure | undefined> {
    const item = (this.#inFlight = this.#items[0]);
    const { part, backlog } = item;
    const { backend, settings } = this.options;
    const failure = !backlog.ledger.hold()
      ? undefined
      : await backlog.send(part, async (request) => {
          hooks.onRequest();
          const answer = await post(backend, settings.destination(), request, signal);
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

  /** Counts the samples of one queued part, which needs no server. Returns false if all have been counted. */
  inspectNext(): boolean {
    const item = this.#items.find(({ part, backlog }) => backlog.samplesWaitingIn(part) === undefined);
    if (item && !(item.backlog.ledger.hold() && item.backlog.inspect(item.part))) this.#drop(item.part);
    return item !== undefined;
  }

  /** Records in the ledgers what was not sent, and releases their locks so that another process can take over. */
  close(): void {
    this.isClosed = true;
    this.#deleteSettledFiles();
    for (const { part, backlog } of this.#items) {
      const samples = backlog.samplesWaitingIn(part);
      const amount = { files: 1, samples, uncounted: Number(samples === undefined) };
      if (samples !== 0)
        for (const totals of [this.totals, backlog.ledger.state.totals]) addToTotals(totals, 'left', amount);
    }
    for (const { ledger } of this.#backlogs.values()) {
      ledger.save();
      ledger.release();
    }
  }

  /**
   * Takes the run's lock if there is work to do, and returns the parts that are due. Returns none if the run is not
   * ours to send.
   */
  #scanRun(run: string, parts: Part[], isLast: boolean): QueuedPart[] {
    const { own, isSinglePass, settings } = this.options;
    const backlog = this.#backlogOf(run);
    const { ledger } = backlog;
    const isOwn = run === own?.run;
    const isDue = (part: Part) =>
      part.isEnded || isStale(part) || (isLast && (isOwn || !own)) || (isOwn && this.#hasDeadWriter(part));
    const due = () => parts.filter((part) => backlog.awaits(part) && isDue(part));
    if (own && !isOwn && !ledger.state.sender) {
      // A run that pushes writes its ledger as it starts. If all its files are stale, no ledger is still to come.
      if (!parts.every(isStale)) ledger.reload();
      // Every file in a temporary folder is meant for this destination, even if its run's uploader never started.
      const isAbandoned = own.isTemporary && parts.every(isStale);
      if (!ledger.state.sender && !isAbandoned) return [];
    }
    const inFlight = this.#inFlight?.backlog === backlog ? [this.#inFlight.part] : [];
    // Taking the lock again would reload the ledger, which must not happen while a request is in flight.
    if (inFlight.length > 0 && !ledger.isHeld) return [];
    if (!ledger.isHeld && !isOwn && due().length === 0) return [];
    if (!ledger.hold()) {
      const held = isOwn || !own ? due() : [];
      this.heldByOthers += held.length;
      this.overdue += held.filter((part) => part.isEnded || isStale(part)).length;
      return [];
    }
    if (ledger.state.totals.left || (isOwn && !ledger.state.sender)) {
      // The files that an earlier process left unsent are queued again, so they no longer count as left.
      delete ledger.state.totals.left;
      if (isOwn) ledger.state.sender = { service: settings.service, labels: settings.labels };
      ledger.save();
    }
    this.#nameSender(backlog, parts);
    if (!isSinglePass) backlog.noteRemoved([...parts, ...inFlight]);
    // A folder may hold the same stream twice. The sort makes the map keep the larger copy.
    const items = new Map(
      due()
        .sort((a, b) => a.size - b.size)
        .map((part) => [keyOf(part), { part, backlog }]),
    );
    if (!isOwn && items.size === 0 && inFlight.length === 0) ledger.release();
    return [...items.values()];
  }

  /**
   * Sets the service and labels that a run is sent under. By default the service is named after the first sampled
   * process, since the root may be npm or `profiler run`.
   */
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
    const { backend, folder, settings, own } = this.options;
    const ledger = new Ledger(
      folder,
      settings.destination(),
      run,
      (error) => (this.unsavedCause = reasonOf(error)),
    );
    backlog = new Backlog(ledger, {
      backend,
      retriesUnreadable: !own,
      onOutcome: (outcome, amount, cause) => {
        addToTotals(this.totals, outcome, amount);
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
      const mayGrow = !part.isEnded && !(this.#hasDeadWriter(part) && (this.#isOwn(part) || isStale(part)));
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

  /** Reliable only for the uploader's own run. The pids of another run may belong to another container. */
  #hasDeadWriter({ stream }: Part): boolean {
    return stream === undefined || !isAlive(stream.pid);
  }

  #failuresOf(part: Part): number {
    return this.#failures.get(keyOf(part)) ?? 0;
  }

  #drop(part: Part): void {
    this.#items = this.#items.filter((item) => keyOf(item.part) !== keyOf(part));
  }

  /** Takes a part off the queue, unless its file has grown past what was just sent. */
  #dropFinished({ part, backlog }: QueuedPart): void {
    const latest = this.#items.find((item) => keyOf(item.part) === keyOf(part))?.part ?? part;
    if (!backlog.ledger.isHeld || !backlog.awaits(latest)) this.#drop(part);
  }

  #sort(): void {
    const { oldestMillis } = this.options.backend;
    // The server will probably refuse an old part. It is still tried, last, as only the server knows its limit.
    const isOld = ({ stream }: Part) => stream !== undefined && Date.now() - stream.startedAt > oldestMillis;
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

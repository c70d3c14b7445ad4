// What a trace's other events say about its threads: their names, and when they ran tasks.
import { partitionPoint } from '../../base/search';
import * as v from 'valibot';
import { finite, has } from './checks';

/** Chromium wraps all that a thread does in such an event. Which name it has depends on the traced categories. */
const TASKS = new Set<unknown>(['RunTask', 'ThreadControllerImpl::RunTask']);

const thread = { pid: v.number(), tid: v.number() };
const NameEvent = v.object({ ...thread, args: v.object({ name: v.string() }) });
/** A task that was still running when the trace ended has no length. */
const TaskEvent = v.object({ ...thread, ph: v.picklist(['X', 'B']), ts: finite, dur: v.optional(finite) });

export interface TraceThread {
  readonly pid: number;
  readonly tid: number;
}

interface Task {
  readonly from: number;
  to: number;
}

export const threadKey = ({ pid, tid }: TraceThread) => `${pid} ${tid}`;

export class TraceThreads {
  readonly #names = new Map<string, string>();
  readonly #tasks = new Map<string, Task[]>();

  constructor(events: readonly unknown[]) {
    for (const event of events) {
      if (!has(event, 'name')) continue;
      if (event.name === 'thread_name' && v.is(NameEvent, event)) {
        this.#names.set(threadKey(event), event.args.name);
      } else if (TASKS.has(event.name) && v.is(TaskEvent, event)) {
        const task = { from: event.ts, to: event.ts + (event.dur ?? Infinity) };
        if (!this.#tasks.get(threadKey(event))?.push(task)) this.#tasks.set(threadKey(event), [task]);
      }
    }
    for (const tasks of this.#tasks.values()) {
      tasks.sort((a, b) => a.from - b.from);
      // Tasks can be nested. After this, each one's end is the latest of all that began by then.
      for (let at = 1; at < tasks.length; at++) tasks[at].to = Math.max(tasks[at].to, tasks[at - 1].to);
    }
  }

  nameOf(thread: TraceThread): string | undefined {
    return this.#names.get(threadKey(thread));
  }

  /** False before the thread's first task, since a task that began before the trace is not in it. */
  isBetweenTasks(thread: TraceThread, micros: number): boolean {
    const tasks = this.#tasks.get(threadKey(thread)) ?? [];
    const begun = partitionPoint(tasks.length, (task) => tasks[task].from <= micros);
    return begun > 0 && tasks[begun - 1].to < micros;
  }
}

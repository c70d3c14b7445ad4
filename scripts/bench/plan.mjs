// The parts in the order in which they run, with the seconds that each takes on a quiet two-core machine.
//
// A part is a file in parts/. Its `measure(context)` yields records, which are saved as they come. Its
// `report(records)` gives the `rows` of the users' tables and the `targets`. Most parts repeat rounds until their
// seconds are spent, and the rest have a fixed amount of work.
export const PLAN = {
  'whole-run': 120,
  'cpu-counted': 105,
  'thread-time': 60,
  idle: 12,
  'start-up': 12,
  'first-start': 55,
  'long-run': 65,
  'known-answers': 70,
  tracking: 110,
  traces: 90,
  calls: 25,
  uploader: 80,
  inputs: 200,
  page: 70,
  reading: 150,
  // Last, since it goes on while its intervals are too wide and there is time left.
  throughput: 350,
};

/** A part that takes this many times its seconds is ended, and keeps the records that it has. */
export const MOST_OVERRUN = 2;

/** No part runs beyond this, counted from the start of the command. */
export const LIMIT_SECONDS = 29 * 60;

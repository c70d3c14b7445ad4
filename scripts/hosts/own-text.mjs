// What the profiler prints to stderr when all is well. Any other line of its own counts as a difference.

/** From its headline to its last line. It is written at once, so none of the program's text lies between them. */
const REPORT = /^profiler: [\d,]+ samples? [^]*?^The profile holds source text.*\n/gm;

/** Stands in for the report of a large profile, on a crowded machine, or in a single executable. */
const NO_REPORT =
  /^profiler: No report, as (the profile is over \d+ MiB|it took over \d+ s|this executable is a packaged program).*\n/gm;

export const AT_EXIT = [REPORT, NO_REPORT];

/** Said by each of pm2's instances that finds the output in use. */
export const OUTPUT_IN_USE = /^profiler: Another run is using \S+, so this one writes \S+ beside it\.\n/gm;

export const ROTATION_BEGINS = /^profiler: Writing a profile to \S+ every 1 s, .*\n/gm;

export const FLAGS_CHANGE = /^profiler: Sampling memory changes V8's flags .*\n/gm;

const NAME_WIDTH = 16;
/** A program that dies leaves hundreds of files unwritten, and the first few differences say why. */
const PROBLEMS_SHOWN = 6;

const indented = (text, width) => text.trimEnd().replace(/^/gm, ' '.repeat(width));

/** Prints a row for each program as it ends, with its problems below it. */
/** An error in minified code quotes a line of many kilobytes. */
const clipped = (text) => text.replace(/^(.{300}).+/gm, '$1…');

export class Table {
  runs = 0;
  failures = 0;

  constructor(modes) {
    this.modes = modes;
  }

  #line(name, cells, seconds, sites) {
    const padded = cells.map((cell, index) => cell.padEnd(Math.max(this.modes[index].length, 4)));
    console.log([name.padEnd(NAME_WIDTH), ...padded, seconds.padStart(7), sites].join('  '));
  }

  heading(title) {
    console.log();
    this.#line(title, this.modes, 'seconds', 'own call site');
  }

  skip(name, reason) {
    console.log(`${name.padEnd(NAME_WIDTH)}  skipped: ${reason}`);
  }

  row(name, { problems, sites }, seconds) {
    const cellOf = (found) => (found ? (found.length > 0 ? 'FAIL' : 'same') : '-');
    const cells = this.modes.map((mode) => cellOf(problems.get(mode)));
    this.#line(name, cells, seconds.toFixed(0), sites.join(', '));
    for (const [mode, found] of problems) {
      this.runs++;
      if (found.length > 0) this.failures++;
      for (const problem of found.slice(0, PROBLEMS_SHOWN))
        console.log(indented(`${mode}: ${clipped(problem)}`, 4));
      if (found.length > PROBLEMS_SHOWN)
        console.log(indented(`${mode}: and ${found.length - PROBLEMS_SHOWN} more`, 4));
    }
  }
}

// The terminal's layout, for a reader that has no screen and pays for each word.
import { printable } from '../base/printable';
import type { Canvas, Table } from '../report/layout';
import { Terminal } from '../report/terminal';
import { TerminalLayout } from '../report/terminal-layout';

/** Enough for a row to hold its figures, its call and its location. */
const COLUMNS = 200;
const DRAWING_COLUMNS = 60;

/** A paragraph stays on one line, so that a huge name in it is cut, and does not fill page after page. */
export class AgentTerminal extends Terminal {
  constructor() {
    super({}, { COLUMNS: String(COLUMNS) });
  }

  override wrap(text: string): string[] {
    return [printable(text)];
  }
}

/** It also notes what it has laid out, for the conclusion and for the list of what is left out. */
export class AgentLayout extends TerminalLayout {
  readonly headings = new Set<string>();
  /** Each with the heading that was last before it. */
  readonly tables: (Table & { readonly heading: string })[] = [];
  #lastHeading = '';

  constructor() {
    super(new AgentTerminal());
  }

  override get canvas(): Canvas {
    return { columns: DRAWING_COLUMNS, paint: (_, text) => text };
  }

  override title(text: string): string[] {
    const lines = super.title(text);
    this.headings.add((this.#lastHeading = lines[0]));
    return lines;
  }

  override table(table: Table): string[] {
    if (table.rows.length > 0) this.tables.push({ ...table, heading: this.#lastHeading });
    return super.table(table);
  }
}

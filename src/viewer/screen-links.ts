// The links of one screen. It stays while the answer to a newer choice is awaited, and its links must keep that choice.
import { go } from './address';
import { formatState, type State, withChange } from './state';
import { isLatest, type Visit } from './visits';

export class ScreenLinks {
  /** What the links change, by their address. */
  readonly #changes = new Map<string, State>();

  constructor(
    private readonly state: State,
    private readonly visit: Visit,
  ) {}

  readonly href = (change: State): string => {
    const address = formatState(withChange(this.state, change));
    this.#changes.set(address, { ...this.#changes.get(address), ...change });
    return address;
  };

  /** On an old screen, applies the change of a clicked link to the newest state, in place of following its address. */
  readonly onClick = (event: MouseEvent): void => {
    const isForThisTab = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    const change = this.#changes.get((event.target as Element).closest('a')?.getAttribute('href') ?? '');
    if (!change || !isForThisTab || isLatest(this.visit)) return;
    event.preventDefault();
    // A link that names no view is about the one that it stands in.
    go({ view: this.state.view ?? 'findings', ...change });
  };
}

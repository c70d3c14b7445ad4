// One question from the page, with the profile that it is about.
import { frameAt, type Opening } from '../../html/opening';
import type { Names } from '../names';
import type { State } from '../state';
import type { LoadedProfile, PageScope } from './scope';

/** All that an answer may depend on, apart from the profile. */
export interface Situation {
  readonly state: State;
  /** How far the reader has unfolded lists and charts, by name. */
  readonly kept: ReadonlyMap<string, unknown>;
  /** In pixels. */
  readonly window: { readonly width: number; readonly height: number };
}

/** The start of a list. To see more of it, the page keeps a higher limit under `name`. */
export interface Listed<Item> {
  readonly name: string;
  readonly limit: number;
  /** Of the whole list. */
  readonly length: number;
  readonly items: Item[];
}

type Position = Parameters<typeof frameAt>[1];

export class Asking {
  readonly state: State;
  readonly opening: Opening;
  readonly names: Names;
  /** The frame that each site in the answer links to. The keys are the answer's own objects. */
  readonly frames = new Map<object, number>();

  constructor(
    readonly profile: LoadedProfile,
    readonly situation: Situation,
  ) {
    this.state = situation.state;
    this.opening = profile.opening;
    this.names = profile.names;
  }

  get scope(): PageScope {
    return this.profile.scope(this.state);
  }

  kept<Value>(name: string, initial: Value): Value {
    return (this.situation.kept.get(name) as Value | undefined) ?? initial;
  }

  /** Only the items that the reader has unfolded are described, and sent. */
  listed<Item, Described>(
    name: string,
    firstLimit: number,
    all: readonly Item[],
    describe: (item: Item) => Described,
  ): Listed<Described> {
    const limit = this.kept(name, firstLimit);
    return { name, limit, length: all.length, items: all.slice(0, limit).map((item) => describe(item)) };
  }

  linkToSource(sites: readonly Position[]): void {
    for (const site of sites) this.frames.set(site, frameAt(this.profile.contents.data, site));
  }
}

// The scripts of one profile whose text is at hand. Any of them may pass another's function on under a new name.
import type { NameUses } from './name-uses';

interface Script {
  readonly file: string;
  readonly uses: NameUses;
}

export class KnownScripts {
  readonly all: Script[] = [];
  readonly #answers = new Map<string, boolean>();

  /** `charactersLeft` is how much may still be parsed, of all the scripts together. */
  constructor(public charactersLeft: number) {}

  add(script: Script): void {
    this.all.push(script);
    this.#answers.clear();
  }

  defines(name: string): boolean {
    return this.#some(`defines ${name}`, (uses) => uses.defines(name));
  }

  handsOver(name: string): boolean {
    return this.#some(`hands over ${name}`, (uses) => uses.isHandedOver(name));
  }

  givesToLazyMethod(name: string): boolean {
    return this.#some(`lazy ${name}`, (uses) => uses.isGivenToLazyMethod(name));
  }

  /** Whether a proxy's handler may have been written in another script than the proxy. */
  hasDistantHandler(): boolean {
    return this.#some('handler', (uses) => uses.hasDistantHandler);
  }

  aliasesOf(name: string): string[] {
    return this.all.flatMap(({ uses }) => uses.aliasesOf(name));
  }

  #some(question: string, test: (uses: NameUses) => boolean): boolean {
    const answer = this.#answers.get(question) ?? this.all.some(({ uses }) => test(uses));
    this.#answers.set(question, answer);
    return answer;
  }
}
